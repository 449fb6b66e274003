#include "client_sim/load/flags.hpp"

#include <charconv>
#include <random>
#include <sstream>

#include <CLI/CLI.hpp>

#include "client_sim/client/web/own_web_client.hpp"
#include "client_sim/load/scenario.hpp"

namespace kerf::sim {
namespace {

constexpr const char* kExamples = R"(Commands, each with a --help of its own:
  kerf-sim run SCENARIO         play a scenario: a TOML file, or smoke, soak, spike or bad-network
  kerf-sim capacity [SCENARIO]  raise the load until a threshold breaks
  kerf-sim merge REPORT...      join the JSON of several machines
  kerf-sim compare OLD NEW      compare one run with another

Examples:
  kerf-sim --server http://127.0.0.1:7777 --clients 16 --arena pile --duration 20
  kerf-sim --server http://127.0.0.1:7777 --loss 0.2 --latency 100 --jitter 30 --json run.json
  kerf-sim --server http://127.0.0.1:7777 --transport websocket --max stroke_p99_ms=50 --html run.html
  kerf-sim --server http://127.0.0.1:7777 --duration 40 --outage 5:20
  kerf-sim --server https://example.com/kerf --transport auto --block-udp --address-change 10
  kerf-sim --server http://127.0.0.1:7777 --clients 3 --room INVITE --duration 0 --scores
  kerf-sim --server http://127.0.0.1:7777 --admin http://127.0.0.1:7778 --admin-token-file FILE)";

constexpr const char* kExitStatuses =
    R"(Exit status: 0 if all went well; 1 for a broken threshold, a desync, a stroke unanswered or answered twice,
a drop that no rejoin mended, or a client that never got in; 2 for bad set-up; 3 if the tool itself was the limit.)";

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

Duration seconds_in(std::string_view flag, std::string_view text, double least = 0) {
  return Random::scaled(std::chrono::seconds{1}, number_in(flag, text, least, kMostSeconds));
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

AddressChange address_change_in(const std::string& text) {
  const std::size_t colon = text.find(':');
  AddressChange change{seconds_in("--address-change's AT", text.substr(0, colon))};
  if (colon != std::string::npos)
    change.every = seconds_in("--address-change's EVERY", text.substr(colon + 1), kLeastSecondsAtAnAddress);
  return change;
}

/// The two sides of NAME=VALUE.
std::pair<std::string, std::string> sides_of(const std::string& flag, const std::string& text,
                                             const char* example) {
  const std::size_t sign = text.find('=');
  if (sign == std::string::npos)
    throw BadSetup{flag + " takes MEASURE=VALUE, such as " + example + ", not \"" + text + '"'};
  return {text.substr(0, sign), text.substr(sign + 1)};
}

Tolerance tolerance_in(const std::string& text) {
  const auto [measure, value] = sides_of("--tolerance", text, "stroke_p99_ms=20%+5");
  Tolerance tolerance{measure == kPlayersHeld ? measure : std::string{measure_named(measure).name}};
  for (std::string term : CLI::detail::split(value, '+')) {
    const bool is_share = term.ends_with('%');
    if (is_share) term.pop_back();
    (is_share ? tolerance.share : tolerance.amount) +=
        number_in("--tolerance", term, 0.0, 1e9) / (is_share ? 100 : 1);
  }
  return tolerance;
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

  void repeated(const std::string& flag, const char* kind, const char* help,
                const std::function<void(const std::string&)>& take) const {
    text(flag, kind, help, take)->trigger_on_parse();
  }

  void seconds(const std::string& flag, const char* help, Duration& value, double least = 0) const {
    text(flag, "SECONDS", help,
         [=, &value](const std::string& given) { value = seconds_in(flag, given, least); });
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
      value = Random::scaled(std::chrono::milliseconds{1}, number_in(flag, given, low, kMostMilliseconds));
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

void add_link_flags(const FlagGroup& group, LinkProfile& link) {
  group.number("--loss", "SHARE", "Datagrams lost one by one, such as 0.1", link.loss, 0, 1);
  group.number("--burst-loss", "SHARE", "Time in which all are lost", link.burst_loss, 0, 1);
  group.milliseconds("--burst-length", "The mean length of such a burst (100)", link.burst_length, 1);
  group.milliseconds("--latency", "The delay, one way", link.latency);
  group.milliseconds("--jitter", "Each is early or late by up to this", link.jitter);
  group.number("--reorder", "SHARE", "Datagrams held back", link.reorder, 0, 1);
  group.milliseconds("--reorder-delay", "For how long (50)", link.reorder_delay);
  group.number("--duplicate", "SHARE", "Datagrams that arrive twice", link.duplicate, 0, 1);
  group.number("--bandwidth", "KBPS", "A cap in kbit/s, with IP and UDP headers", link.kbps, 1, kMostKbps);
  group.milliseconds("--queue", "The longest wait for that cap (200)", link.queue);
  group.repeated("--outage", "AT:LENGTH[:EVERY]", "Seconds in which nothing passes; may be repeated",
                 [&link](const std::string& given) { link.outages.push_back(outage_in(given)); });
  group.repeated(
      "--address-change", "AT[:EVERY]", "The second at which each bot gets a new address; may be repeated",
      [&link](const std::string& given) { link.address_changes.push_back(address_change_in(given)); });
  group.number("--max-datagram", "BYTES", "Larger ones are lost; it counts IP and UDP headers",
               link.max_datagram, 0, kMostDatagramBytes);
  group.app.add_flag("--block-udp", link.blocks_udp, "Only HTTP and WebSockets pass")->group(group.heading);
}

/// The flags of one command, and what they come to.
class CommandLine {
 public:
  /// `word` is the command; empty for a plain run.
  explicit CommandLine(const std::string& word)
      : word_{word}, app_{"", word.empty() ? "kerf-sim" : "kerf-sim " + word} {
    app_.footer(kExitStatuses);
    if (word.empty()) {
      offer_plain_run();
    } else if (word == "run") {
      offer_scenario();
    } else if (word == "capacity") {
      offer_capacity();
    } else if (word == "merge") {
      offer_merge();
    } else if (word == "compare") {
      offer_compare();
    } else {
      throw BadSetup{"there is no command \"" + word + "\"; there are run, capacity, merge and compare"};
    }
  }

  std::optional<Flags> parse(std::span<const char* const> arguments, std::ostream& out) {
    try {
      app_.parse(static_cast<int>(arguments.size()), arguments.data());
    } catch (const CLI::Success& request) {
      app_.exit(request, out, out);
      return std::nullopt;
    } catch (const CLI::ParseError& error) {
      throw BadSetup{error.what() + std::string{" (see --help)"}};
    }
    if (!flags_.json.empty() && flags_.json == flags_.html)
      throw BadSetup{"--json and --html both lead to " + flags_.json};
    if (flags_.command == Command::kPlay) make_plan();
    return flags_;
  }

 private:
  void offer_plain_run() {
    app_.description(
        "kerf-sim: plays a kerf server with bots, over links as bad as you like, and checks all that it "
        "says");
    app_.set_version_flag("--version", "kerf-sim " KERF_VERSION);
    app_.footer(std::string{kExamples} + "\n\n" + kExitStatuses);
    const FlagGroup run{app_, "The run"};
    add_server_flags(run);
    run.number("--clients", "N", "Bots that play (8)", headcount_.players, 0, kMostBots);
    run.number("--spectators", "N", "Bots that only watch (0)", headcount_.spectators, 0, kMostBots);
    run.seconds("--duration", "How long they play; 0 for until Ctrl-C (30)", duration_);
    add_bot_flags();
    add_output_flags();
  }

  void offer_scenario() {
    app_.description(
        "Plays a scenario: stages that ramp, hold and churn, with a mix of bots, checked against thresholds");
    app_.add_option("SCENARIO", scenario_, "A TOML file; or smoke, soak, spike or bad-network")
        ->required()
        ->type_name("");
    const FlagGroup run{app_, "The run"};
    add_server_flags(run);
    run.number("--scale", "FACTOR", "Multiplies the bots of each stage (1)", scale_, 0.001, 1000);
    run.seconds("--duration", "Stretches or shrinks the stages to this sum", duration_, 0.1);
    app_.add_flag("--check", only_checks_,
                  "Check the scenario, also with its servers; say what it would do; stop")
        ->group(run.heading);
    add_output_flags();
  }

  void offer_capacity() {
    app_.description(
        "Raises the load until a threshold breaks, and says how many players were held and what broke");
    app_.footer(
        "Unless they are given, the thresholds are stroke_p99_ms=50, on top of the links' round trip, and "
        "with\n"
        "--metrics late_ticks_percent=1.\n\nExit status: 0 if it held players; 1 if it held none, or for a "
        "desync; "
        "2 for bad set-up; 3 if the tool\nitself was the limit.");
    CLI::Option* scenario =
        app_.add_option("SCENARIO", scenario_, "Gives the groups and thresholds; its stages are not used")
            ->type_name("");
    const FlagGroup search{app_, "The search"};
    add_server_flags(search);
    SearchSettings& search_settings = flags_.search_settings.emplace();
    search.number("--start", "N", "Bots in the first step (64)", search_settings.start, 1, kMostBots);
    search.number("--step", "N", "Bots added in each (half as many again, then to within a tenth)",
                  search_settings.step, 1, kMostBots);
    search.number("--most", "N", "Bots at which it stops (20000)", search_settings.most, 1, kMostBots);
    search.seconds("--settle", "For a step's bots to come, and their rooms to get going (8)",
                   search_settings.settle, 0.5);
    search.seconds("--hold", "For how long a step is then measured (10)", search_settings.hold, 1);
    const std::size_t before = app_.get_options().size();
    add_bot_flags();
    const std::vector<CLI::Option*> options = app_.get_options();
    for (CLI::Option* option : std::span{options}.subspan(before)) option->excludes(scenario);
    add_output_flags();
  }

  void offer_merge() {
    flags_.command = Command::kMerge;
    app_.description("Joins the reports that several machines made at the same time, and judges the whole");
    app_.add_option("REPORT", flags_.reports, "Files from --json; one alone is shown again")
        ->required()
        ->type_name("");
    add_output_flags();
  }

  void offer_compare() {
    flags_.command = Command::kCompare;
    app_.description("Compares a run with a baseline");
    app_.footer(
        "Exit status: 0 if it is no worse than the tolerances allow; 1 if it is, or failed by itself; 2 for "
        "bad\n"
        "set-up; 3 if the tool was the limit in either.");
    app_.add_option("REPORTS", flags_.reports, "The baseline's file from --json, then the new run's")
        ->required()
        ->expected(2)
        ->type_name("");
    FlagGroup{app_, "Options"}.repeated(
        "--tolerance", "MEASURE=N%+N",
        "How much worse it may be: a share, an amount or both; may be repeated",
        [this](const std::string& given) { flags_.tolerances.push_back(tolerance_in(given)); });
  }

  void add_server_flags(const FlagGroup& run) {
    run.text("--server", "URL", "The server, as http[s]://HOST[:PORT][/PREFIX]", group_.server);
    run.text("--ca-file", "FILE", "Authorities to trust beside the system's, as PEM",
             [this](const std::string& given) {
               if (given.empty()) throw BadSetup{"--ca-file takes the name of a file"};
               check_ca_file(given_.ca_file = given);
             });
    run.repeated("--metrics", "URL",
                 "Its admin port or /metrics, for its ticks, CPU and memory; may be repeated",
                 [this](const std::string& given) { given_.metrics.push_back(given); });
    CLI::Option* admin = run.text(
        "--admin", "URL", "Its admin port, to open rooms and get tokens as a backend does", group_.admin);
    run.text("--admin-token-file", "FILE", "Holds the admin token; or set KERF_ADMIN_TOKEN", token_file_)
        ->needs(admin);
    run.text("--seed", "N", "Seeds the bots and their links (a random one)",
             [this](const std::string& given) {
               given_.seed = number_in<std::uint64_t>("--seed", given, 0, UINT64_MAX);
             });
    run.number("--threads", "N", "Threads that run bots (1)", given_.threads, 1, kMostThreads);
  }

  void add_bot_flags() {
    const FlagGroup bots{app_, "The bots"};
    CLI::Option* arena =
        bots.text("--arena", "NAME", "The arena whose rooms they fill (frenzy)", group_.arena);
    bots.text("--room", "ID", "One room for all: its id, or an invite code", group_.room)->excludes(arena);
    bots.number("--skill", "SHARE", "How well they aim, from 0 to 1 (0.7)", group_.least_skill, 0, 1);
    bots.number("--stroke-rate", "N", "Strokes or swipes a second, for each (2)", group_.strokes_per_second,
                0, Bot::kMaxStrokesPerSecond);
    bots.text("--transport", "udp|websocket|auto",
              "What they connect by; auto falls back to the WebSocket (udp)",
              [this](const std::string& given) {
                const std::optional<Transport> transport = transport_named(given);
                if (!transport)
                  throw BadSetup{"--transport takes udp, websocket or auto, not \"" + given + '"'};
                group_.transport = *transport;
              });
    bots.text("--encoding", "dense|packed|plain", "The encoding that they ask for (dense)",
              [this](const std::string& given) {
                const std::optional<Encoding> encoding = encoding_named(given);
                if (!encoding)
                  throw BadSetup{"--encoding takes dense, packed or plain, not \"" + given + '"'};
                group_.encoding = *encoding;
              });
    const FlagGroup links{app_, "Each bot's link, each way"};
    add_link_flags(links, link_);
    links.either("--only", "Spoil one way only; up is towards the server", "up", "down",
                 [this](bool up) { only_up_ = up; });
  }

  void add_output_flags() {
    const FlagGroup output{app_, "Thresholds and output"};
    for (const std::string flag : {"--max", "--min"}) {
      const bool is_least = flag == "--min";
      output.repeated(
          flag, "MEASURE=N",
          is_least ? "Fail below this, such as cuts=100" : "Fail above this, such as stroke_p99_ms=50",
          [this, flag, is_least](const std::string& given) {
            const auto [measure, limit] = sides_of(flag, given, "stroke_p99_ms=50");
            set_threshold(flags_.plan.thresholds, {std::string{measure_named(measure).name},
                                                   number_in(flag, limit, 0.0, 1e9), is_least});
          });
    }
    output.text("--json", "FILE", "Write the figures here; - for standard output", flags_.json);
    output.text("--html", "FILE", "Write a page with plots over time here", flags_.html);
    if (flags_.command == Command::kMerge) return;
    app_.add_flag("--scores", flags_.scores, "Show a room's clock and scores in place of progress")
        ->group(output.heading);
  }

  [[nodiscard]] Plan plan_of_flags() const {
    Plan plan = given_;
    Group& group = plan.groups.front();
    const std::size_t bots =
        flags_.search_settings ? flags_.search_settings->start : headcount_.players + headcount_.spectators;
    if (bots == 0) throw BadSetup{"there are no bots: --clients and --spectators are both 0"};
    plan.stages = {{.length = duration_, .bots = bots}};
    group.spectators = static_cast<double>(headcount_.spectators) / static_cast<double>(bots);
    group.most_skill = group.least_skill;
    if (only_up_.value_or(true)) group.up = link_;
    if (!only_up_.value_or(false)) group.down = link_;
    if (const std::string refusal = group.link_refusal(); !refusal.empty()) throw BadSetup{refusal};
    return plan;
  }

  [[nodiscard]] Plan plan_of_scenario() const {
    Plan plan = load_scenario(scenario_, given_);
    if (app_.count("--seed") > 0) plan.seed = given_.seed;
    if (app_.count("--threads") > 0) plan.threads = given_.threads;
    if (flags_.search_settings) {
      plan.stages = {{.bots = flags_.search_settings->start}};
    } else if (app_.count("--duration") > 0) {
      plan.fit_into(duration_);
    }
    plan.scale(scale_);
    if (static_cast<double>(plan.most_bots()) > kMostBots) {
      throw BadSetup{"--scale makes " + std::to_string(plan.most_bots()) +
                     " bots, and one machine can have " + figure(kMostBots)};
    }
    return plan;
  }

  void make_plan() {
    if (!group_.admin.empty()) group_.admin_token = admin_token_from(token_file_);
    given_.groups = {group_};
    Plan plan = !word_.empty() && app_.count("SCENARIO") > 0 ? plan_of_scenario() : plan_of_flags();
    for (const Threshold& threshold : flags_.plan.thresholds) {
      if (measure_named(threshold.measure).needs_metrics && plan.metrics.empty())
        throw BadSetup{threshold.measure + " needs the server's metrics: give --metrics URL"};
      set_threshold(plan.thresholds, threshold);
    }
    const bool lacks_server =
        std::ranges::any_of(plan.groups, [](const Group& group) { return group.server.empty(); });
    if (lacks_server && !only_checks_ && app_.count("--server") == 0)
      throw BadSetup{"--server is required (see --help)"};
    if (only_checks_) flags_.command = Command::kDescribe;
    flags_.plan = std::move(plan);
  }

  std::string word_;
  CLI::App app_;
  Flags flags_;

  // As the flags give them.
  Plan given_{.seed = std::random_device{}()};
  Group group_;
  Headcount headcount_{.players = 8};
  Duration duration_ = std::chrono::seconds{30};
  LinkProfile link_;
  std::optional<bool> only_up_;
  std::string token_file_;
  std::string scenario_;
  double scale_ = 1;
  bool only_checks_ = false;
};

}  // namespace

std::optional<Flags> parse_flags(std::span<const char* const> arguments, std::ostream& out) {
  const bool has_command = arguments.size() > 1 && arguments[1][0] != '-';
  return CommandLine{has_command ? arguments[1] : ""}.parse(arguments.subspan(has_command ? 1 : 0), out);
}

}  // namespace kerf::sim
