#include "server/serve/serve_settings.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <set>

#include "server/serve/public_address.hpp"
#include "server/serve/setting_values.hpp"
#include "server/settings/setting.hpp"
#include "server/settings/small_file.hpp"

namespace kerf {
namespace {

void set_public_address(ServeSettings& settings, const std::string& text) {
  const Address address = address_from(text);
  if (address.is_unspecified() || address.port() == 0) {
    throw std::invalid_argument{"clients cannot dial " + address.to_string() +
                                "; name the address that they reach"};
  }
  settings.public_address = address;
  settings.public_name = Address::parse(text) ? "" : text.substr(0, text.find(':'));
}

std::string variable_of(const std::string& name) {
  std::string variable = "KERF_";
  for (const char letter : name) variable += letter == '-' ? '_' : static_cast<char>(letter - 'a' + 'A');
  return variable;
}

void apply_from(const std::string& source, const ServeOption& option, const std::string& text,
                ServeSettings& settings) {
  try {
    option.apply(settings, text);
  } catch (const std::invalid_argument& error) {
    throw std::invalid_argument{source + ": " + error.what()};
  }
}

// Converts a value of the file to the text that the same flag would take.
std::string flag_text_of(const Setting& value, const ServeOption& option) {
  constexpr std::size_t kMaxItems = 256;
  constexpr double kMaxNumber = 1e15;
  // A secret is never read as a number, since an error about its range would quote it.
  if (value.is(Setting::Kind::kNumber) && option.value != "SECRET") {
    const double number = value.number({-kMaxNumber, kMaxNumber});
    return number == std::trunc(number) ? std::to_string(std::llround(number)) : spelled(number);
  }
  if (value.is(Setting::Kind::kFlag) && (option.value.empty() || option.value == "on|off"))
    return value.flag() ? "on" : "off";
  if (!value.is(Setting::Kind::kList)) return value.text();
  if (option.value != "LIST" && !value.list(kMaxItems).empty()) value.refuse("must be one value, not a list");
  std::string text;
  for (const Setting& item : value.list(kMaxItems)) text += item.text() + ",";
  return text;
}

std::string key_of(std::string_view name) {
  std::string key = lower_cased(name);
  std::ranges::replace(key, '-', '_');
  return key;
}

void apply_file(const std::filesystem::path& file, SettingFilter wanted, ServeSettings& settings) {
  constexpr std::size_t kMaxConfigBytes = 64 * 1024;
  Bytes bytes;
  try {
    bytes = read_small_file(file, kMaxConfigBytes);
  } catch (const std::invalid_argument& error) {
    throw std::invalid_argument{file.string() + ": " + error.what()};
  }
  std::vector<std::string> keys;
  for (const ServeOption& option : serve_options()) keys.push_back(key_of(option.name));

  const Setting top = Setting::parse(std::string{bytes.begin(), bytes.end()}, file.string());
  std::set<std::string> seen;
  for (const Setting& entry : top.entries()) {
    const auto key = std::ranges::find(keys, key_of(entry.name()));
    if (key == keys.end())
      entry.refuse_unknown("key", entry.name(), std::vector<std::string_view>{keys.begin(), keys.end()});
    if (!seen.insert(*key).second) entry.refuse("it is set twice");
    const ServeOption& option = serve_options()[key - keys.begin()];
    if (wanted != nullptr && !wanted(option.name)) continue;
    const std::string text = flag_text_of(entry, option);
    try {
      // A relative path starts at the file's folder, wherever the server is started.
      option.apply(settings, option.value == "DIR" && !text.empty()
                                 ? (file.parent_path() / folder_from(text)).string()
                                 : text);
    } catch (const std::invalid_argument& error) {
      entry.refuse(error.what());
    }
  }
}

std::optional<std::uint16_t> sidecar_port(AgonesUse use, const Environment& environment) {
  constexpr std::uint16_t kDefaultPort = 9358;
  const std::string variable = "AGONES_SDK_HTTP_PORT";
  const std::string text = environment(variable).value_or("");
  if (use == AgonesUse::kOff || (use == AgonesUse::kAuto && text.empty())) return std::nullopt;
  try {
    return text.empty() ? kDefaultPort : static_cast<std::uint16_t>(count_from(text, 1, 65535));
  } catch (const std::invalid_argument& error) {
    throw std::invalid_argument{variable + ": " + error.what()};
  }
}

}  // namespace

std::span<const ServeOption> serve_options() {
  using S = ServeSettings;
  using Text = const std::string&;
  static const std::vector<ServeOption> table{
      {"listen", "HOST:PORT", "Where to take UDP and HTTP; port 0 takes a free one (default 127.0.0.1:7777)",
       [](S& s, Text text) { s.listen = address_from(text); }},
      {"data-dir", "DIR", "Where keys, results, replays and checkpoints are kept (default kerf-data)",
       [](S& s, Text text) { s.data_dir = folder_from(text); }},
      {"threads", "N",
       "Workers that tick rooms; with 1, one thread does everything (default: one for each core)",
       [](S& s, Text text) { s.threads = count_from(text, 1, 256); }},
      {"public-address", "HOST:PORT",
       "The UDP address that goes into tokens (default: the one that the join came to)", set_public_address},
      {"admin-listen", "HOST:PORT",
       "Where to serve health, metrics and the admin API (default: the next port, on loopback)",
       [](S& s, Text text) { s.admin_listen = address_from(text); }},
      {"arenas", "DIR", "A folder of further arenas",
       [](S& s, Text text) { s.arenas = text.empty() ? "" : folder_from(text); }},
      {"builtin-arenas", "on|off", "Whether to offer the built-in arenas too (default on)",
       [](S& s, Text text) { s.builtin_arenas = word_from(text, {"on", "off"}) == 0; }},
      {"watch", "", "Reload --arenas on each save, and restart their rooms; for making a game",
       [](S& s, Text text) { s.front.watches = word_from(text, {"on", "off"}) == 0; }},
      {"join", "open|token", "With token, only the admin API lets players in (default open)",
       [](S& s, Text text) { s.front.open_join = word_from(text, {"open", "token"}) == 0; }},
      {"admin-token", "SECRET",
       "The admin API's bearer token (default: made once, and kept in the data folder)",
       [](S& s, Text text) { s.admin_token = secret_from(text); }},
      {"seat-key", "SECRET", "What seats are signed with (default: made once, and kept in the data folder)",
       [](S& s, Text text) { s.front.seat_key = secret_from(text); }},
      {"origins", "LIST", "Other sites whose pages may use the server, or * for all",
       [](S& s, Text text) { s.access.origins = origins_from(text); }},
      {"trusted-proxies", "LIST", "Addresses or ranges, besides loopback, whose X-Forwarded-For is believed",
       [](S& s, Text text) { s.access.trusted_proxies = subnets_from(text); }},
      {"exempt", "LIST", "Addresses or ranges, besides loopback, that the limits per address spare",
       [](S& s, Text text) { s.front.exempt = subnets_from(text); }},
      {"max-rooms", "N", "The most rooms at one time (default 2000)",
       [](S& s, Text text) { s.front.limits.max_rooms = count_from(text, 1, 100'000); }},
      {"max-load", "SHARE", "A worker that is busier than this gets no new room (default 0.8)",
       [](S& s, Text text) { s.front.limits.max_load = number_from(text, 0.01, 100); }},
      {"drain-seconds", "N", "How long rounds may go on after SIGTERM (default 20)",
       [](S& s, Text text) { s.drain_time = seconds_from(text, 0, 24 * 3600); }},
      {"collect-seconds", "N",
       "How long a drained server waits for a backend to collect its results (default 0; 8 under Agones)",
       [](S& s, Text text) { s.collect_time = seconds_from(text, 0, 24 * 3600); }},
      {"after-drain", "exit|idle",
       "With idle, a server that the admin API has drained waits for a signal before it exits (default exit)",
       [](S& s, Text text) { s.idle_after_drain = word_from(text, {"exit", "idle"}) == 1; }},
      {"agones", "auto|on|off",
       "Whether to talk to Agones; auto does if AGONES_SDK_HTTP_PORT is set (default auto)",
       [](S& s, Text text) { s.agones = AgonesUse{word_from(text, {"auto", "on", "off"})}; }},
      {"agones-allocation-seconds", "N",
       "How long an allocation waits for its room to be opened (default 30)",
       [](S& s, Text text) { s.allocation_time = seconds_from(text, 1, 3600); }},
      {"replay-days", "N", "How long a replay is kept, unless it is pinned; 0 for ever (default 14)",
       [](S& s, Text text) {
         s.retention.max_age = std::llround(std::ceil(number_from(text, 0, 36'500) * 24 * 3600));
       }},
      {"replay-megabytes", "N",
       "Past this size in all, the oldest replays go; 0 for no limit (default 10240)",
       [](S& s, Text text) {
         s.retention.max_bytes = std::uint64_t{count_from(text, 0, 1'000'000'000)} << 20U;
       }},
      {"log-format", "text|json", "How log lines are written to standard error (default text)",
       [](S& s, Text text) { s.json_logs = word_from(text, {"text", "json"}) == 1; }},
      {"log-level", "LEVEL", "debug, info, warning or error (default info)",
       [](S& s, Text text) {
         s.log_level = LogLevel{word_from(text, {"debug", "info", "warning", "error"})};
       }},
  };
  return table;
}

std::optional<std::string> process_variable(const std::string& name) {
  const char* value = std::getenv(name.c_str());  // NOLINT(concurrency-mt-unsafe): no thread has started.
  return value ? std::optional<std::string>{value} : std::nullopt;
}

ServeSettings read_serve_settings(const SettingTexts& flags, const Environment& environment,
                                  SettingFilter wanted) {
  const auto flag_of = [&](const std::string& name) { return flags.contains(name) ? flags.at(name) : ""; };
  ServeSettings settings;
  const std::string file =
      flag_of("config").empty() ? environment("KERF_CONFIG").value_or("") : flag_of("config");
  if (!file.empty()) apply_file(file, wanted, settings);
  for (const ServeOption& option : serve_options()) {
    if (wanted != nullptr && !wanted(option.name)) continue;
    const std::string variable = variable_of(option.name);
    if (const std::string flag = flag_of(option.name); !flag.empty()) {
      apply_from("--" + option.name, option, flag, settings);
    } else if (const std::string text = environment(variable).value_or(""); !text.empty()) {
      apply_from(variable, option, text, settings);
    }
  }
  if (wanted != nullptr) return settings;
  if (settings.arenas.empty() && (settings.front.watches || !settings.builtin_arenas))
    throw std::invalid_argument{"--watch and --builtin-arenas off need --arenas DIR"};
  settings.agones_port = sidecar_port(settings.agones, environment);
  if (!settings.public_name.empty()) {
    settings.public_address_note =
        replace_loopback(*settings.public_address, settings.public_name, settings.listen);
  }
  return settings;
}

Address admin_address_of(const ServeSettings& settings) {
  const std::uint16_t port = settings.listen.port();
  if (!settings.admin_listen && port == 65535)
    throw std::runtime_error{"there is no port after 65535; give --admin-listen"};
  return settings.admin_listen.value_or(Address::loopback(port == 0 ? 0 : port + 1));
}

}  // namespace kerf
