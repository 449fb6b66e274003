#include "server/cli/playtest_command.hpp"

#include <algorithm>
#include <array>
#include <memory>
#include <ostream>
#include <set>

#include <nlohmann/json.hpp>

#include "server/arenas/forms.hpp"
#include "server/cli/expectation.hpp"
#include "server/cli/json_lines.hpp"
#include "server/game/allowed.hpp"
#include "server/game/script/script_mode.hpp"
#include "server/playtest/playtest.hpp"
#include "server/replay/framing.hpp"

namespace kerf {
namespace {

using Printed = nlohmann::ordered_json;

struct PlaytestOptions {
  std::string arena;
  std::string steps;
  std::int64_t seed = 1;
  std::string room_data;
  std::string handed_on;
};

[[noreturn]] void refuse_step(const std::string& cause) { throw LineRefusal{"bad_step", cause}; }

/// To a millionth, which is finer than the grid, and spares the reader a float's last digits.
double tidy(double value) { return std::round(value * 1e6) / 1e6 + 0.0; }
Printed printed(Vec2 point) { return {tidy(point.x), tidy(point.y)}; }

Printed printed(const Value& value) { return Printed::parse(value.json()); }
Printed text_or_null(const std::string& text) { return text.empty() ? Printed{} : Printed(text); }

void show_prompts(const Game& game, Printed& shown) {
  constexpr std::array kLists{"texts", "countdowns", "buttons", "messages"};
  for (const Prompt& prompt : game.prompts().prompts) {
    Printed item{{"key", prompt.key}, {"text", prompt.text}};
    if (prompt.player != PlayerId::kNone) item["player"] = raw(prompt.player);
    if (prompt.at) item["at"] = printed(to_metres(*prompt.at));
    if (prompt.kind == PromptKind::kCountdown) {
      const auto left = std::int64_t{ticks_in(game.arena().seconds)} - prompt.ticks_before_end - game.tick();
      item["seconds"] = tidy(static_cast<double>(std::max<std::int64_t>(left, 0)) / kTicksPerSecond);
    }
    shown[kLists.at(raw(prompt.kind))].push_back(std::move(item));
  }
  for (const PlayerId player : game.prompts().barred) shown["barred"].push_back({{"player", raw(player)}});
}

Printed show_round(const Playtest& round) {
  const Game& game = round.game();
  Printed shown{{"tick", game.tick()},
                {"hash", hexadecimal(round.hash())},
                {"finished", round.finished()},
                {"outcome", text_or_null(round.conclusion().outcome)},
                {"data", printed(round.conclusion().data)},
                {"next", text_or_null(round.conclusion().next)},
                {"hand_on", printed(round.conclusion().hand_on)}};
  for (const char* list :
       {"scores", "texts", "countdowns", "buttons", "messages", "barred", "ropes", "joints", "fragments"})
    shown[list] = Printed::array();
  show_prompts(game, shown);
  for (const Score& score : game.players())
    shown["scores"].push_back({{"player", raw(score.player)}, {"points", score.points}});
  for (const PosedJoint& joint : game.joints()) {
    if (joint.info.kind == JointKind::kRope) {
      shown["ropes"].push_back(
          {{"name", joint.info.name}, {"from", printed(joint.a)}, {"to", printed(joint.b)}});
    } else {
      shown["joints"].push_back(
          {{"name", joint.info.name}, {"kind", name_of(joint.info.kind)}, {"at", printed(joint.a)}});
    }
  }
  for (const FragmentId id : game.fragments()) {
    const Fragment fragment = game.find(id).value();
    shown["fragments"].push_back({{"id", raw(id)},
                                  {"shape", game.arena().shapes[raw(fragment.info.model)].name},
                                  {"name", fragment.name},
                                  {"area", tidy(fragment.area)},
                                  {"at", printed(fragment.pose.position)},
                                  {"angle", tidy(fragment.pose.angle / kRadiansPerDegree)},
                                  {"velocity", printed(fragment.velocity.linear)},
                                  {"spin", tidy(fragment.velocity.spin / kRadiansPerDegree)}});
  }
  return shown;
}

/// The step's one key that says what it does.
std::string action_of(const nlohmann::json& step) {
  constexpr std::array<std::string_view, 9> kActions{"join", "leave",   "stroke", "press", "send",
                                                     "run",  "restart", "show",   "expect"};
  std::string action;
  for (const auto& item : step.items()) {
    if (item.key() == "player" || item.key() == "note") continue;
    if (step.contains("join") && (item.key() == "account" || item.key() == "data" || item.key() == "team"))
      continue;
    if (std::ranges::count(kActions, item.key()) == 0) {
      refuse_step("unknown step " + in_quotes(item.key()) +
                  "; there are join, leave, stroke, press, send, run, restart, show and expect");
    }
    if (!action.empty())
      refuse_step("a step does one thing, not both " + in_quotes(action) + " and " + in_quotes(item.key()));
    action = item.key();
  }
  if (action.empty()) refuse_step(R"(it does nothing; try {"show": true})");
  return action;
}

Value value_of_flag(const std::string& flag, const std::string& json) {
  try {
    return Value::parse(json);
  } catch (const std::invalid_argument& error) {
    throw std::invalid_argument{flag + ": " + error.what()};
  }
}

class StepPlayer {
 public:
  explicit StepPlayer(const PlaytestOptions& options)
      : round_{options.arena,
               static_cast<std::uint64_t>(options.seed),
               {value_of_flag("--room-data", options.room_data),
                value_of_flag("--handed-on", options.handed_on)}} {}

  void pass_on_log(std::ostream& err) {
    for (const std::string& line : round_.take_log()) err << line << '\n';
  }

  void warn_of_locals(std::ostream& err) {
    for (const std::string& local : round_.changed_locals()) {
      if (named_locals_.insert(local).second)
        err << "kerf: warning: " << local
            << " is a local that has changed, and a crash would lose that; keep it in state\n";
    }
  }

  /// What to print. Throws LineRefusal for a bad step, and whatever the mode throws.
  Printed play(const nlohmann::json& step) {
    const std::string action = action_of(step);
    const JsonField value = JsonField{step, ""}[action];
    if ((action == "restart" || action == "show") && step[action] != true) value.refuse("true");
    if (action == "join") return join(step);
    if (action == "stroke") return stroke(value, player_in(step, "player"));
    if (action == "show") return show_round(round_);
    if (action == "expect") return expect(step[action], value);
    if (action == "leave") round_.leave(player_in(step, action));
    if (action == "press") {
      const PlayerId player = player_in(step, "player");
      round_.press(player, std::string{value.text()});
    }
    if (action == "send") send(step[action], value, player_in(step, "player"));
    if (action == "restart") round_.restart();
    if (action == "run") {
      if (!Range{0, allowed::kRoundSeconds.high}.holds(value.number()))
        value.refuse("from 0 to 86400 seconds");
      round_.run(ticks_in(value.number()));
    }
    return {{"tick", round_.game().tick()}};
  }

 private:
  /// By default, the first who plays.
  [[nodiscard]] PlayerId player_in(const nlohmann::json& step, const std::string& key) const {
    const std::span<const Score> players = round_.game().players();
    if (players.empty()) refuse_step(R"(nobody has joined; start with {"join": "Ada"})");
    if (!step.contains(key)) return players.front().player;
    const JsonField field = JsonField{step, ""}[key];
    const auto found = std::ranges::find(
        players, field.number(), [](const Score& score) { return static_cast<double>(raw(score.player)); });
    if (found == players.end()) field.refuse("the number of a player who has joined");
    return found->player;
  }

  Printed join(const nlohmann::json& step) {
    const JsonField fields{step, ""};
    Profile profile{std::string{fields["join"].text()}};
    if (profile.name.empty()) fields["join"].refuse("a name");
    if (step.contains("account")) profile.account = fields["account"].text();
    try {
      if (step.contains("data")) profile.data = Value::parse(step["data"].dump());
    } catch (const std::invalid_argument& error) {
      refuse_step(std::string{"\"data\" cannot be kept: "} + error.what());
    }
    const double team = step.contains("team") ? fields["team"].number() : 0;
    if (!Range{0, 255}.holds(team) || team != std::trunc(team)) fields["team"].refuse("from 0 to 255");
    const PlayerId player = round_.join_as(std::move(profile), TeamId{static_cast<std::uint8_t>(team)});
    if (player == PlayerId::kNone) refuse_step("the arena has no seat left");
    return {{"player", raw(player)}};
  }

  Printed stroke(const JsonField& points, PlayerId player) {
    const Playtest::Stroked stroked = round_.stroke(player, points.points());
    Printed result{{"outcome", name_of(stroked.outcome)},
                   {"cuts", stroked.cuts},
                   {"ropes", stroked.ropes},
                   {"points", stroked.points}};
    if (stroked.outcome == StrokeOutcome::kRefused) result["reason"] = stroked.reason;
    return result;
  }

  void send(const nlohmann::json& bytes, const JsonField& field, PlayerId player) {
    const auto is_byte = [](const nlohmann::json& item) { return item.is_number_unsigned() && item <= 255; };
    if (!bytes.is_array() || bytes.size() > kMaxModeInputBytes ||
        !std::ranges::all_of(bytes.get_ref<const nlohmann::json::array_t&>(), is_byte)) {
      field.refuse("a list of up to 256 bytes, such as [1]");
    }
    round_.send(player, bytes.get<Bytes>());
  }

  [[nodiscard]] Printed expect(const nlohmann::json& expected, const JsonField& field) const {
    if (!expected.is_object()) field.refuse(R"(an object, such as {"finished": true})");
    const std::optional<std::string> unmet = unmet_expectation(expected, nlohmann::json(show_round(round_)));
    return unmet ? Printed{{"ok", false}, {"message", *unmet}} : Printed{{"ok", true}};
  }

  Playtest round_;
  std::set<std::string> named_locals_;
};

int play_steps(const PlaytestOptions& options, Console& console) {
  StepPlayer player{options};
  int status = kExitOk;
  for_each_line(options.steps, console, [&](std::string_view text, std::size_t number) {
    const auto fail = [&](int with, const std::string& cause) {
      const bool is_piped = options.steps.empty() || options.steps == "-";
      console.err << "kerf: "
                  << SettingFault{is_piped ? "standard input" : options.steps,
                                  static_cast<std::uint32_t>(number), "", cause}
                         .text()
                  << '\n';
      status = with;
    };
    try {
      const Printed answer = player.play(parse_json_line(text));
      player.pass_on_log(console.err);
      player.warn_of_locals(console.err);
      console.out << answer.dump(-1, ' ', false, Printed::error_handler_t::replace) << '\n';
      if (!answer.value("ok", true)) fail(kExitRefused, answer.value("message", ""));
      return true;
    } catch (const LineRefusal& refusal) {
      fail(kExitUsage, refusal.what());
    } catch (const ScriptError&) {
      player.pass_on_log(console.err);
      throw;
    } catch (const std::exception& error) {
      fail(kExitRefused, std::string{"the mode failed: "} + error.what());
    }
    return false;
  });
  return status;
}

int playtest(const PlaytestOptions& options, Console& console) {
  try {
    return play_steps(options, console);
  } catch (const ScriptError& error) {
    console.err << "kerf: " << error.what() << '\n';
    return kExitRefused;
  }
}

}  // namespace

Command playtest_command() {
  const auto options = std::make_shared<PlaytestOptions>();
  return {.path = {"playtest"},
          .summary = "Play one round of an arena from a list of steps, with no server",
          .examples = R"(  kerf playtest level.toml solution.jsonl
  printf '%s\n' '{"join":"Ada"}' '{"stroke":[[-5,7],[5,7]]}' '{"run":2}' '{"show":true}' | kerf playtest level.toml

It exits with 1 if an "expect" or the mode fails, and with 2 for a bad arena or step.)",
          .flags = {{"ARENA", "", "The arena's TOML file", &options->arena, true},
                    {"STEPS", "", "One JSON object a line; standard input by default", &options->steps},
                    {"--seed", "N", "The match's seed; 1 by default", &options->seed},
                    {"--room-data", "JSON", "What a backend would give for the room", &options->room_data},
                    {"--handed-on", "JSON", "What the last round would hand on", &options->handed_on}},
          .run = [options](Console& console) { return playtest(*options, console); }};
}

}  // namespace kerf
