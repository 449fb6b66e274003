#include "kerf/client_sim/load/flags.hpp"

#include <charconv>
#include <fstream>
#include <random>
#include <sstream>

#include <CLI/CLI.hpp>

#include "kerf/client_sim/bots/bot.hpp"

namespace kerf::sim {
namespace {

constexpr double kMostBots = 60'000;  // One address has little more than that many ports.
constexpr double kMostSeconds = 30 * 24 * 3600;
constexpr double kMostMilliseconds = 10'000;

constexpr const char* kExamples = R"(Examples:
  kerf-sim --server http://127.0.0.1:7777 --clients 16 --arena pile --duration 20
  kerf-sim --server http://127.0.0.1:7777 --loss 0.2 --latency 100 --jitter 30 --json run.json
  kerf-sim --server http://127.0.0.1:7777 --duration 40 --outage 5:20
  kerf-sim --server http://127.0.0.1:7777 --clients 3 --room INVITE --duration 0 --scores
  kerf-sim --server http://127.0.0.1:7777 --admin http://127.0.0.1:7778 --admin-token-file FILE

Exit status: 0 if all went well; 1 for a desync, a stroke unanswered or answered twice, a drop that no
rejoin mended, or a client that never got in; 2 for bad set-up.)";

template <typename Number>
Number number_in(std::string_view flag, std::string_view text, Number low, Number high) {
  Number value{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error == std::errc{} && end == text.end() && value >= low && value <= high) return value;
  std::ostringstream message;
  message.precision(10);
  message << flag << " takes a " << (std::is_integral_v<Number> ? "whole " : "") << "number from " << low
          << " to " << high << ", not \"" << text << '"';
  throw BadSetup{message.str()};
}

Duration seconds_in(std::string_view flag, std::string_view text) {
  return Luck::scaled(std::chrono::seconds{1}, number_in(flag, text, 0.0, kMostSeconds));
}

Outage outage_in(const std::string& text) {
  const std::vector<std::string> parts = CLI::detail::split(text, ':');
  if (parts.size() < 2 || parts.size() > 3) {
    throw BadSetup{"--outage takes AT:LENGTH or AT:LENGTH:EVERY in seconds, such as 5:3, not \"" + text +
                   '"'};
  }
  const Outage outage{seconds_in("--outage", parts[0]), seconds_in("--outage", parts[1]),
                      parts.size() == 3 ? seconds_in("--outage", parts[2]) : Duration{}};
  if (parts.size() == 3 && outage.every <= outage.length) {
    throw BadSetup{"--outage " + text + " never ends: EVERY must be more than LENGTH"};
  }
  return outage;
}

// As an editor may save it: with a byte order mark, or lines around it.
std::string bare_token(std::string text) {
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  return CLI::detail::trim(text);
}

std::string admin_token_from(const std::string& path) {
  constexpr std::size_t kMostBytes = 4096;
  std::string text;
  if (path.empty()) {
    const char* variable =
        std::getenv("KERF_ADMIN_TOKEN");  // NOLINT(concurrency-mt-unsafe): no thread runs yet.
    text = bare_token(variable ? variable : "");
    if (text.empty())
      throw BadSetup{"--admin needs a token: give --admin-token-file, or set KERF_ADMIN_TOKEN"};
  } else {
    std::ifstream file{path, std::ios::binary};
    text.resize(kMostBytes + 1);
    file.read(text.data(), kMostBytes + 1);
    if (!file && !file.eof())
      throw BadSetup{"cannot read " + path + ": " + std::generic_category().message(errno)};
    text.resize(static_cast<std::size_t>(file.gcount()));
    if (text.size() <= kMostBytes) text = bare_token(text);
  }
  if (text.empty() || text.size() > kMostBytes ||
      !std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; })) {
    throw BadSetup{(path.empty() ? "KERF_ADMIN_TOKEN" : path) +
                   " must hold the admin token alone, as one line of ASCII"};
  }
  return text;
}

/// Adds flags of a few kinds, under a heading of the help.
struct FlagGroup {
  CLI::App& app;
  std::string heading;

  CLI::Option* text(const std::string& flag, const char* kind, const char* help,
                    const std::function<void(const std::string&)>& take) const {
    return app.add_option_function<std::string>(flag, take, help)->type_name(kind)->group(heading);
  }

  CLI::Option* text(const std::string& flag, const char* kind, const char* help, std::string& value) const {
    return text(flag, kind, help, [&value](const std::string& given) { value = given; });
  }

  template <typename Number>
  void number(const std::string& flag, const char* kind, const char* help, Number& value, double low,
              double high) const {
    text(flag, kind, help, [=, &value](const std::string& given) {
      value = number_in(flag, given, static_cast<Number>(low), static_cast<Number>(high));
    });
  }

  void milliseconds(const std::string& flag, const char* help, Duration& value, double low = 0) const {
    text(flag, "MS", help, [=, &value](const std::string& given) {
      value = Luck::scaled(std::chrono::milliseconds{1}, number_in(flag, given, low, kMostMilliseconds));
    });
  }

  /// `is_first` says whether the first of two words was given.
  void either(const std::string& flag, const char* help, const std::string& first, const std::string& second,
              const std::function<void(bool is_first)>& take) const {
    text(flag, (first + "|" + second).c_str(), help, [=](const std::string& given) {
      const std::string word = CLI::detail::to_lower(given);
      if (word != first && word != second)
        throw BadSetup{flag + " takes " + first + " or " + second + ", not \"" + given + '"'};
      take(word == first);
    });
  }
};

void add_run_flags(const FlagGroup& group, Plan& plan) {
  group.text("--server", "URL", "The server, as http://HOST:PORT", plan.server)->required();
  group.number("--clients", "N", "Bots that play (8)", plan.clients, 0, kMostBots);
  group.number("--spectators", "N", "Bots that only watch (0)", plan.spectators, 0, kMostBots);
  CLI::Option* arena = group.text("--arena", "NAME", "The arena whose rooms they fill (frenzy)", plan.arena);
  group.text("--room", "ID", "One room for all: its id, or an invite code", plan.room)->excludes(arena);
  group.text("--duration", "SECONDS", "How long they play; 0 for until Ctrl-C (30)",
             [&plan](const std::string& given) { plan.duration = seconds_in("--duration", given); });
  group.text("--seed", "N", "Seeds the bots and their links (a random one)",
             [&plan](const std::string& given) {
               plan.seed = number_in<std::uint64_t>("--seed", given, 0, UINT64_MAX);
             });
  group.number("--threads", "N", "Threads that run bots (1)", plan.threads, 1, 256);
  group.number("--skill", "SHARE", "How well they aim, from 0 to 1 (0.7)", plan.skill, 0, 1);
  group.number("--stroke-rate", "N", "Strokes or swipes a second, for each (2)", plan.strokes_per_second, 0,
               Bot::kMaxStrokesPerSecond);
  group.either("--encoding", "The encoding that they ask for (packed)", "packed", "plain",
               [&plan](bool packed) { plan.encoding = packed ? Encoding::kPacked : Encoding::kPlain; });
}

void add_link_flags(const FlagGroup& group, LinkProfile& link) {
  group.number("--loss", "SHARE", "Datagrams lost one by one, such as 0.1", link.loss, 0, 1);
  group.number("--burst-loss", "SHARE", "Time in which all are lost", link.burst_loss, 0, 1);
  group.milliseconds("--burst-length", "The mean length of such a burst (100)", link.burst_length, 1);
  group.milliseconds("--latency", "The delay, one way", link.latency);
  group.milliseconds("--jitter", "Each is early or late by up to this", link.jitter);
  group.number("--reorder", "SHARE", "Datagrams held back", link.reorder, 0, 1);
  group.milliseconds("--reorder-delay", "For how long (50)", link.reorder_delay);
  group.number("--duplicate", "SHARE", "Datagrams that arrive twice", link.duplicate, 0, 1);
  group.number("--bandwidth", "KBPS", "A cap in kbit/s, with IP and UDP headers", link.kbps, 1, 10'000'000);
  group.milliseconds("--queue", "The longest wait for that cap (200)", link.queue);
  group
      .text("--outage", "AT:LENGTH[:EVERY]", "Seconds in which nothing passes; may be repeated",
            [&link](const std::string& given) { link.outages.push_back(outage_in(given)); })
      ->trigger_on_parse();
}

}  // namespace

std::optional<Flags> parse_flags(std::span<const char* const> arguments, std::ostream& out) {
  Flags flags{.plan = {.duration = std::chrono::seconds{30}, .seed = std::random_device{}()}};
  Plan& plan = flags.plan;
  std::string token_file;
  LinkProfile link;
  std::optional<bool> only_up;

  CLI::App app{
      "kerf-sim: plays a kerf server with bots, over links as bad as you like, and checks all that it says",
      "kerf-sim"};
  app.set_version_flag("--version", "kerf-sim " KERF_VERSION);
  app.footer(kExamples);
  add_run_flags({app, "The run"}, plan);
  const FlagGroup links{app, "Each bot's link, each way"};
  add_link_flags(links, link);
  links.either("--only", "Spoil one way only; up is towards the server", "up", "down",
               [&](bool up) { only_up = up; });
  const FlagGroup admin{app, "For a server with --join token"};
  CLI::Option* admin_url =
      admin.text("--admin", "URL", "Its admin port, which opens rooms and gives tokens", plan.admin);
  admin.text("--admin-token-file", "FILE", "Holds the admin token; or set KERF_ADMIN_TOKEN", token_file)
      ->needs(admin_url);
  const FlagGroup output{app, "Output"};
  output.text("--json", "FILE", "Write the figures here; - for standard output", flags.json);
  app.add_flag("--scores", flags.scores, "Show a room's clock and scores in place of progress")
      ->group(output.heading);

  try {
    app.parse(static_cast<int>(arguments.size()), arguments.data());
  } catch (const CLI::Success& request) {
    app.exit(request, out, out);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    throw BadSetup{error.what() + std::string{" (see --help)"}};
  }
  if (plan.bots() == 0) throw BadSetup{"there are no bots: --clients and --spectators are both 0"};
  if (!plan.admin.empty()) plan.admin_token = admin_token_from(token_file);
  if (only_up.value_or(true)) plan.up = link;
  if (!only_up.value_or(false)) plan.down = link;
  return flags;
}

}  // namespace kerf::sim
