#include "server/cli/playtest_command.hpp"

#include <algorithm>
#include <array>
#include <memory>
#include <ostream>

#include <nlohmann/json.hpp>

#include "server/arenas/forms.hpp"
#include "server/cli/expectation.hpp"
#include "server/cli/json_lines.hpp"
#include "server/game/allowed.hpp"
#include "server/playtest/playtest.hpp"
#include "server/replay/framing.hpp"

namespace kerf {
namespace {

using Printed = nlohmann::ordered_json;

struct PlaytestOptions {
  std::string arena;
  std::string steps;
  std::int64_t seed = 1;
};

[[noreturn]] void refuse_step(const std::string& cause) { throw LineRefusal{"bad_step", cause}; }

/// To a millionth, which is finer than the grid, and spares the reader a float's last digits.
double tidy(double value) { return std::round(value * 1e6) / 1e6 + 0.0; }
Printed printed(Vec2 point) { return {tidy(point.x), tidy(point.y)}; }

Printed show_round(const Playtest& round) {
  const Game& game = round.game();
  Printed shown{{"tick", game.tick()},
                {"hash", hexadecimal(round.hash())},
                {"finished", round.finished()},
                {"outcome", nullptr},
                {"data", nullptr}};
  for (const char* list : {"scores", "texts", "ropes", "joints", "fragments"}) shown[list] = Printed::array();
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
  constexpr std::array<std::string_view, 8> kActions{"join", "leave",   "stroke", "send",
                                                     "run",  "restart", "show",   "expect"};
  std::string action;
  for (const auto& item : step.items()) {
    if (item.key() == "player" || item.key() == "note") continue;
    if (std::ranges::count(kActions, item.key()) == 0) {
      refuse_step("unknown step " + in_quotes(item.key()) +
                  "; there are join, leave, stroke, send, run, restart, show and expect");
    }
    if (!action.empty())
      refuse_step("a step does one thing, not both " + in_quotes(action) + " and " + in_quotes(item.key()));
    action = item.key();
  }
  if (action.empty()) refuse_step(R"(it does nothing; try {"show": true})");
  return action;
}

class StepPlayer {
 public:
  explicit StepPlayer(const PlaytestOptions& options)
      : round_{options.arena, static_cast<std::uint64_t>(options.seed)} {}

  /// What to print. Throws LineRefusal for a bad step, and whatever the mode throws.
  Printed play(const nlohmann::json& step) {
    const std::string action = action_of(step);
    const JsonField value = JsonField{step, ""}[action];
    if ((action == "restart" || action == "show") && step[action] != true) value.refuse("true");
    if (action == "join") return join(value);
    if (action == "stroke") return stroke(value, player_in(step, "player"));
    if (action == "show") return show_round(round_);
    if (action == "expect") return expect(step[action], value);
    if (action == "leave") round_.leave(player_in(step, action));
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

  Printed join(const JsonField& name) {
    if (name.text().empty()) name.refuse("a name");
    const PlayerId player = round_.join();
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
        !std::all_of(bytes.begin(), bytes.end(), is_byte)) {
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
      console.out << answer.dump(-1, ' ', false, Printed::error_handler_t::replace) << '\n';
      if (!answer.value("ok", true)) fail(kExitRefused, answer.value("message", ""));
      return true;
    } catch (const LineRefusal& refusal) {
      fail(kExitUsage, refusal.what());
    } catch (const std::exception& error) {
      fail(kExitRefused, std::string{"the mode failed: "} + error.what());
    }
    return false;
  });
  return status;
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
                    {"--seed", "N", "The match's seed; 1 by default", &options->seed}},
          .run = [options](Console& console) { return play_steps(*options, console); }};
}

}  // namespace kerf
