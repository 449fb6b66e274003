// A script's text: it is refused or fails with a cause, or else it plays the same twice and across a restore.
// Its saved state is damaged too.
#include <array>
#include <random>

#include "server/arenas/loader.hpp"
#include "server/game/script/script_mode.hpp"
#include "server/settings/small_file.hpp"
#include "tests/fuzz/targets/properties.hpp"
#include "tests/fuzz/targets/script.hpp"
#include "tests/fuzz/targets/stage.hpp"

namespace kerf::fuzz {
namespace {

constexpr std::string_view kScriptedArena = R"(
script = "rules.lua"
seconds = 1
limits = { fragments = 16 }
rules = { n = 3, list = ["a", { b = 0.5 }] }
shape = [{ name = "crate", box = [2, 1] }, { name = "ball", circle = 0.3 }]
place = [{ name = "crate", shape = "crate", at = [0, 0.51] }, { name = "ball", shape = "ball", at = [0.5, 1.5] }]
rope = [{ name = "rope", from = [-1, 2], to = "ball" }]
zone = [{ name = "pit", box = [4, 1], at = [0, 0.5] }]
)";

/// The hashes, and then the error if there is one.
std::string play_script(const std::shared_ptr<const Arena>& arena) {
  std::string story;
  try {
    Match match{arena, 1};
    match.step(
        {.joins = {{PlayerId{1}}, {.player = PlayerId{2}, .profile = {"Bo", "b", Value::List{1, "x"}}}}});
    match.step({.messages = {{PlayerId{1}, {1, 0, 255}}}, .presses = {{PlayerId{2}, "go"}}});
    match.step({.strokes = {{.player = PlayerId{1}, .moment = Moment::of(2), .points = downward(0)}}});
    const Bytes saved = match.save();
    match = Match::restore(arena, saved);
    require(match.save() == saved, "a script's state is restored as it was saved");
    match.step({.leaves = {PlayerId{2}}});
    for (int tick = 0; tick < 6; ++tick) {
      match.step({});
      story += std::to_string(match.hash());
    }
    require_sound(match);
  } catch (const ScriptError& error) {
    story += std::string{"failed: "} + error.what();
  }
  return story;
}

void restore_damaged(const Arena& arena, ByteView input) {
  try {
    Bytes state = make_script_mode(arena)->save();
    for (std::size_t i = 0; i < std::min<std::size_t>(input.size(), 6); i += 2)
      state[input[i] % state.size()] = static_cast<std::uint8_t>(input[input.size() - 1 - i] % 12);
    const std::unique_ptr<Mode> mode = make_script_mode(arena);
    mode->restore(state);
    static_cast<void>(mode->save());
  } catch (const std::invalid_argument&) {  // NOLINT(bugprone-empty-catch): a refusal is right.
  } catch (const ScriptError&) {            // NOLINT(bugprone-empty-catch)
  }
}

bool run_lua(ByteView input) {
  std::shared_ptr<const Arena> arena;
  try {
    arena = std::make_shared<const Arena>(parse_arena(
        {"fuzzed", "fuzzed.toml", kScriptedArena, [&](const std::string&) { return copied(input); }}));
  } catch (const SettingError&) {
    return false;
  }
  const std::string story = play_script(arena);
  const std::string again = play_script(arena);
  // Only the backstops may differ between runs.
  const bool met_backstop = (story + again).find("takes too long") != std::string::npos;
  require(story == again || met_backstop, "a script plays the same on every run");
  restore_damaged(*arena, input);
  return story.find("failed") == std::string::npos;
}

std::vector<Bytes> lua_seeds() {
  return {read_small_file(KERF_FUZZ_ARENAS "/everything.lua", kMaxArenaFileBytes)};
}

// Lua is not instrumented, and it rejects most random changes. These usually leave a script that compiles.
Bytes mutate_lua(ByteView input, unsigned seed) {
  static constexpr std::array kValues{"0",
                                      "-1",
                                      "0.5",
                                      "255",
                                      "256",
                                      "1e9",
                                      "1e308",
                                      "(0/0)",
                                      "math.huge",
                                      "math.mininteger",
                                      "math.maxinteger",
                                      "nil",
                                      "true",
                                      "''",
                                      "'%'",
                                      "'(.-)%1'",
                                      "'crate'",
                                      "('x'):rep(300)",
                                      "'\\255'",
                                      "{}",
                                      "{ 1, 2 }",
                                      "{ 200, -200 }",
                                      "state",
                                      "rules",
                                      "print",
                                      "game.fragments()[1]",
                                      "setmetatable({}, { __index = game.reset_fragments })"};
  static const std::string lines = as_text(lua_seeds().front());
  std::minstd_rand rng{seed};
  std::string text = as_text(input);
  if (text.empty()) return {};
  const auto [at, size] = line_around(text, rng);
  const std::size_t value = text.find_first_of("0123456789\"", rng() % text.size());
  if (const auto kind = rng() % 8; kind == 0) {
    text.erase(at, size);
  } else if (kind == 1) {
    const auto [from, count] = line_around(lines, rng);
    text.insert(at, lines.substr(from, count) + "\n");
  } else if (value != std::string::npos) {
    const std::size_t end =
        text[value] == '"' ? text.find('"', value + 1) + 1 : text.find_first_not_of(".0123456789", value);
    text.replace(value, end - value, kValues.at(rng() % kValues.size()));
  }
  return copied(as_view(text));
}

}  // namespace

Target lua_target() { return {"lua", run_lua, lua_seeds, mutate_lua}; }

}  // namespace kerf::fuzz
