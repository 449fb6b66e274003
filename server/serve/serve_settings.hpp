// The settings of `kerf serve`. Each setting is a flag, a KERF_* variable and a key of a TOML file, which
// win over each other in that order.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <span>

#include "server/base/log.hpp"
#include "server/host/front/front.hpp"
#include "server/storage/store.hpp"
#include "server/web/access.hpp"

namespace kerf {

enum class AgonesUse : std::uint8_t { kAuto, kOn, kOff };

struct ServeSettings {
  Address listen = Address::loopback(7777);
  std::optional<Address> admin_listen;
  std::optional<Address> public_address;
  std::string public_name;                     // The name that public_address was looked up by, if any.
  std::optional<LogLine> public_address_note;  // To log at the start, if that name led to loopback.
  std::filesystem::path data_dir = "kerf-data";
  std::filesystem::path arenas;
  bool builtin_arenas = true;
  std::size_t threads = 0;  // 0 for one for each core.
  host::FrontSettings front;
  AccessRules access;
  std::string admin_token;
  Duration drain_time = std::chrono::seconds{20};
  std::optional<Duration> collect_time;  // Its default depends on Agones.
  bool idle_after_drain = false;
  AgonesUse agones = AgonesUse::kAuto;
  std::optional<std::uint16_t> agones_port;  // The sidecar's, if the server runs under Agones.
  Duration allocation_time = std::chrono::seconds{30};
  Retention retention{14 * 24 * 3600, std::uint64_t{10} << 30U};
  bool json_logs = false;
  LogLevel log_level = LogLevel::kInfo;
};

struct ServeOption {
  std::string name;  // As in "--data-dir", KERF_DATA_DIR and data_dir.
  std::string
      value;  // What --help calls the value, such as "DIR". Empty for a switch, which is "on" or "off".
  std::string help;
  /// Throws std::invalid_argument, saying what the text should have been.
  std::function<void(ServeSettings&, const std::string&)> apply;
};

[[nodiscard]] std::span<const ServeOption> serve_options();

using Environment = std::function<std::optional<std::string>(const std::string&)>;

/// This process's environment. Call it before any thread starts.
[[nodiscard]] std::optional<std::string> process_variable(const std::string& name);

/// The flags' values by name, where "config" names the file. An empty one was not given.
using SettingTexts = std::map<std::string, std::string>;
using SettingFilter = bool (*)(std::string_view name);

/// With a filter, the other settings keep their defaults. It throws a one-line error that names the
/// flag, variable or key, and the cause.
[[nodiscard]] ServeSettings read_serve_settings(const SettingTexts& flags, const Environment& environment,
                                                SettingFilter wanted = nullptr);

/// Throws if there is no port after the game's.
[[nodiscard]] Address admin_address_of(const ServeSettings& settings);

}  // namespace kerf
