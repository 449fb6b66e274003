#include "server/cli/replay_command.hpp"

#include <array>
#include <ctime>
#include <iomanip>
#include <memory>
#include <ostream>
#include <set>
#include <sstream>
#include <utility>

#include "server/replay/framing.hpp"
#include "server/replay/inspect.hpp"
#include "server/replay/json_line.hpp"
#include "server/replay/verify.hpp"
#include "server/storage/replay_file.hpp"

namespace kerf {
namespace {

struct ReplayOptions {
  std::string file;
  std::string player;
  bool json = false;
};

using ReplayPlayers = std::map<PlayerId, ReplayPlayer>;

/// A replay may come from anyone, so this escapes the characters that would control a terminal.
std::string printable(std::string_view text) {
  const std::string escaped = json_string(text);
  std::string shown;
  for (std::size_t i = 1; i + 1 < escaped.size(); ++i) {
    const char next = escaped[i + 1];
    if (escaped[i] == '\\' && (next == '"' || next == '\\')) {
      shown += escaped[++i];
    } else if (escaped[i] == '\xc2' && static_cast<std::uint8_t>(next) < 0xa0) {
      shown += "\\u" + hexadecimal(static_cast<std::uint8_t>(escaped[++i])).substr(12);
    } else {
      shown += escaped[i];
    }
  }
  return shown;
}

std::string with_decimals(double value, int decimals) {
  std::ostringstream text;
  text << std::fixed << std::setprecision(decimals) << value;
  return text.str();
}

std::string match_seconds(Tick tick) { return with_decimals(static_cast<double>(tick) / kTicksPerSecond, 3); }

std::string rewind_ms(std::int64_t rewind) {
  return with_decimals(1000.0 * static_cast<double>(rewind) / Moment::kPerTick / kTicksPerSecond, 1);
}

std::string signed_points(std::int64_t points) { return (points > 0 ? "+" : "") + std::to_string(points); }

std::string utc_time(UnixSeconds time) {
  const std::time_t seconds = time;
  std::tm parts{};
  std::array<char, 64> text{};
  if (gmtime_r(&seconds, &parts) == nullptr) return std::to_string(time);
  return {text.data(), std::strftime(text.data(), text.size(), "%Y-%m-%d %H:%M:%S UTC", &parts)};
}

std::string player_label(const ReplayPlayer& player) {
  return "#" + std::to_string(raw(player.player)) +
         (player.name.empty() ? "" : " " + printable(player.name)) +
         (player.account.empty() ? "" : " (" + printable(player.account) + ")");
}

void print_replay_ranking(const MatchResult& result, std::ostream& out) {
  if (!result.ranking.empty()) out << "\nrank  points  team  player\n";
  const auto or_dash = [](unsigned number) { return number == 0 ? "-" : std::to_string(number); };
  for (const Placing& placing : result.ranking) {
    out << std::setw(4) << or_dash(placing.rank) << std::setw(8) << placing.points << std::setw(6)
        << or_dash(raw(placing.team)) << "  " << player_label({placing.player, placing.name, placing.account})
        << (placing.left ? ", left" : "") << '\n';
  }
  for (const TeamScore& team : result.team_scores) {
    out << std::setw(12) << team.points << std::setw(6) << or_dash(raw(team.team)) << "  the whole team\n";
  }
}

int verify_replay_file(const ReplaySource& source, const ReplayOptions& options, Console& console) {
  static constexpr std::array<std::string_view, 5> kVerdicts{"proved", "unfinished", "cannot_judge",
                                                             "differs", "damaged"};
  const Verification found = verify_replay(source);
  const bool sound = found.verdict == Verdict::kProved || found.verdict == Verdict::kUnfinished;
  if (!sound) console.err << "kerf: " << options.file << ": " << printable(found.message) << '\n';
  if (options.json) {
    console.out << JsonLine{}
                       .text("verdict", kVerdicts.at(raw(found.verdict)))
                       .text("message", found.message)
                       .number("ticks", found.ticks)
                       .number("segments", found.segments)
                       .json("result", found.result ? result_json(*found.result) : "null")
                       .str()
                << '\n';
  } else if (sound) {
    console.out << options.file << ": " << printable(found.message) << '\n';
    if (found.result) print_replay_ranking(*found.result, console.out);
  }
  if (sound) return kExitOk;
  return found.verdict == Verdict::kCannotJudge ? kExitCannotJudge : kExitRefused;
}

std::string replay_info_json(const ReplayInfo& info, std::uint64_t bytes) {
  const auto segment_json = [](const ReplaySegment& segment) {
    return JsonLine{}
        .number("tick", segment.from)
        .number("time", segment.head.time)
        .text("build", segment.head.build)
        .number("simulation", raw(segment.head.fingerprint.simulation))
        .number("rules", segment.head.fingerprint.rules_version)
        .text("physics", hexadecimal(segment.head.fingerprint.scene_hash))
        .str();
  };
  const auto player_json = [](const ReplayPlayers::value_type& entry) {
    const ReplayPlayer& player = entry.second;
    return JsonLine{}
        .number("player", raw(player.player))
        .text("name", player.name)
        .text("account", player.account)
        .str();
  };
  const SegmentHead& head = info.segments.front().head;
  return JsonLine{}
      .text("match", head.match)
      .text("room", head.room)
      .number("round", head.round)
      .text("arena", info.arena)
      .text("mode", info.mode)
      .text("seed", std::to_string(head.seed))
      .number("started_at", head.time)
      .number("ticks", info.ticks)
      .number("strokes", info.strokes)
      .number("cuts", info.cuts)
      .number("bytes", bytes)
      .flag("finished", info.result.has_value())
      .json("unfinished", info.result ? "null" : json_string(info.unfinished))
      .list("segments", info.segments, segment_json)
      .list("players", info.players, player_json)
      .json("result", info.result ? result_json(*info.result) : "null")
      .str();
}

int describe_replay_file(const ReplaySource& source, const ReplayOptions& options, Console& console) {
  const ReplayInfo info = describe_replay(source);
  std::ostream& out = console.out;
  if (options.json) {
    out << replay_info_json(info, source.size) << '\n';
    return kExitOk;
  }
  const SegmentHead& head = info.segments.front().head;
  out << "match    " << head.match << ", round " << head.round << " of room " << printable(head.room) << '\n'
      << "arena    " << printable(info.arena) << ", mode " << printable(info.mode) << ", seed " << head.seed
      << '\n'
      << "length   " << match_seconds(info.ticks) << " s: " << info.ticks << " ticks, " << info.strokes
      << " strokes, " << info.cuts << " cuts, " << source.size << " bytes\n";
  for (const ReplaySegment& segment : info.segments) {
    out << (&segment == info.segments.data() ? "started  " : "resumed  ") << utc_time(segment.head.time)
        << " at tick " << segment.from << ", by " << printable(segment.head.build) << '\n';
  }
  if (!info.result) {
    out << "ending   none: " << printable(info.unfinished) << '\n';
    for (const auto& [id, player] : info.players) out << "player   " << player_label(player) << '\n';
    return kExitOk;
  }
  out << "ending   " << name_of(info.result->ending) << (info.result->message.empty() ? "" : ": ")
      << printable(info.result->message) << '\n';
  print_replay_ranking(*info.result, out);
  return kExitOk;
}

std::string replay_event_json(const ReplayEvent& event, const ReplayPlayer& player) {
  const auto point_json = [](Point point) {
    return "[" + with_decimals(to_metres(point).x, 5) + "," + with_decimals(to_metres(point).y, 5) + "]";
  };
  JsonLine line;
  line.number("tick", event.tick).text("event", name_of(event.kind));
  if (event.player != PlayerId::kNone) {
    line.number("player", raw(event.player)).text("name", player.name).text("account", player.account);
  }
  switch (event.kind) {
    case EventKind::kStart:
    case EventKind::kResume:
      return line.text("build", event.detail).str();
    case EventKind::kDrop:
    case EventKind::kKick:
      return line.text("reason", event.detail).str();
    case EventKind::kJoin:
      return line.number("team", event.number).str();
    case EventKind::kMessage:
      return line.text("data", event.detail).str();
    case EventKind::kPress:
      return line.text("key", event.detail).str();
    case EventKind::kStroke:
      return line.text("outcome", event.detail)
          .number("cuts", event.cuts)
          .number("points", event.points)
          .json("moment", with_decimals(static_cast<double>(event.stroke.moment.value) / Moment::kPerTick, 3))
          .json("rewind_ms", rewind_ms(event.rewind))
          .number("swipe", event.stroke.swipe)
          .list("path", event.stroke.points, point_json)
          .str();
    case EventKind::kRefusal:
      return line.text("outcome", event.detail).str();
    case EventKind::kOmitted:
      return line.number("count", event.number).str();
    case EventKind::kScore:
      return line.number("points", event.points).number("total", event.number).str();
    case EventKind::kEnd:
      return line.text("ending", event.detail).str();
    default:
      return line.str();
  }
}

std::string replay_event_text(const ReplayEvent& event) {
  const auto point_text = [](Point point) {
    return "(" + with_decimals(to_metres(point).x, 2) + ", " + with_decimals(to_metres(point).y, 2) + ")";
  };
  const std::vector<Point>& path = event.stroke.points;
  switch (event.kind) {
    case EventKind::kJoin:
      return event.number == 0 ? "" : "team " + std::to_string(event.number);
    case EventKind::kStroke:
      return event.detail + (event.cuts == 0 ? "" : " " + std::to_string(event.cuts)) +
             (event.points == 0 ? "" : ", " + signed_points(event.points) + " points") + ", rewound " +
             rewind_ms(event.rewind) + " ms" +
             (path.empty() ? "" : ", " + point_text(path.front()) + " to " + point_text(path.back())) +
             (event.stroke.swipe == 0 ? "" : ", swipe " + std::to_string(event.stroke.swipe));
    case EventKind::kOmitted:
      return std::to_string(event.number) + " more refusals, connects or drops";
    case EventKind::kScore:
      return signed_points(event.points) + ", to " + std::to_string(event.number);
    default:
      return printable(event.detail);
  }
}

/// Selects the player with this id, or if there is none, every player with this account or name.
std::set<PlayerId> players_called(const std::string& wanted, const ReplayPlayers& players) {
  std::set<PlayerId> found;
  for (const auto& [id, player] : players) {
    const std::string number = std::to_string(raw(id));
    if (wanted == number || wanted == "#" + number) return {id};
    if (wanted == player.account || wanted == player.name) found.insert(id);
  }
  return found;
}

int list_replay_events(const ReplaySource& source, const ReplayOptions& options, Console& console) {
  ReplayPlayers players = players_in(source);
  const std::set<PlayerId> wanted = players_called(options.player, players);
  if (!options.player.empty() && wanted.empty()) {
    std::string known;
    for (const auto& [id, player] : describe_replay(source).players) known += "; " + player_label(player);
    throw std::invalid_argument{"no player in this match is called " + options.player + known};
  }
  bool headed = options.json;
  list_events(source, [&](const ReplayEvent& event) {
    const bool personal = event.player != PlayerId::kNone;
    if (personal && !options.player.empty() && !wanted.contains(event.player)) return;
    const ReplayPlayer& player = players.try_emplace(event.player, ReplayPlayer{event.player}).first->second;
    if (!std::exchange(headed, true)) console.out << "  tick  seconds  event\n";
    if (options.json) {
      console.out << replay_event_json(event, player) << '\n';
      return;
    }
    const std::string text = replay_event_text(event);
    console.out << std::setw(6) << event.tick << std::setw(9) << match_seconds(event.tick) << "  "
                << std::left << std::setw(9) << name_of(event.kind) << std::right
                << (personal ? player_label(player) : "") << (personal && !text.empty() ? ": " : "") << text
                << '\n';
  });
  return kExitOk;
}

Command replay_command(std::string name, const std::shared_ptr<ReplayOptions>& options,
                       int (*work)(const ReplaySource&, const ReplayOptions&, Console&)) {
  return {.path = {"replay", std::move(name)},
          .flags = {{"FILE", "", "The replay, a .kerf file", &options->file, true},
                    {"--json", "", "Print JSON", &options->json}},
          .run = [options, work](Console& console) {
            try {
              return work(open_replay_file(options->file), *options, console);
            } catch (const BadFile& error) {
              console.err << "kerf: " << options->file << ": " << printable(error.what()) << '\n';
              if (options->json) {
                console.out << JsonLine{}.text("error", "bad_replay").text("message", error.what()).str()
                            << '\n';
              }
              return error.kind() == BadFile::Kind::kNewer ? kExitCannotJudge : kExitRefused;
            }
          }};
}

}  // namespace

Command replay_verify_command() {
  Command command = replay_command("verify", std::make_shared<ReplayOptions>(), verify_replay_file);
  command.summary = "Play a match again from its inputs, and check its hashes, its stream and its result";
  command.examples =
      "  kerf replay verify data/replays/MATCH.kerf\n\n"
      "Exits 0 if it is right as far as it goes, 1 if it differs or is damaged, and 3 if it needs another "
      "build.";
  return command;
}

Command replay_info_command() {
  Command command = replay_command("info", std::make_shared<ReplayOptions>(), describe_replay_file);
  command.summary = "Describe a replay without playing it";
  command.examples = "  kerf replay info data/replays/MATCH.kerf --json";
  return command;
}

Command replay_events_command() {
  const auto options = std::make_shared<ReplayOptions>();
  Command command = replay_command("events", options, list_replay_events);
  command.summary = "List a match's strokes, refusals, scores, drops and kicks";
  command.examples = "  kerf replay events data/replays/MATCH.kerf --player Ada";
  command.flags.push_back(
      {"--player", "WHO", "Only this player's: an id, an account or a name", &options->player});
  return command;
}

}  // namespace kerf
