// What a script can see and do, and so a C++ mode too: the script is a thin layer over Game.
#include <fstream>
#include <set>
#include <sstream>

#include <gmock/gmock.h>

#include "server/arenas/catalog.hpp"
#include "server/game/arena_format.hpp"
#include "tests/game/scripted.hpp"

namespace kerf::scenes {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

std::vector<std::string> texts_for(const Match& match, std::uint32_t player) {
  std::vector<std::string> texts;
  for (const Prompt& prompt : match.game().prompts().seen_by(PlayerId{player})) texts.push_back(prompt.text);
  return texts;
}

TEST(ScriptedFrenzy, GivesTheAwardsOfTheModeInCpp) {
  const std::shared_ptr<const Arena> native = ArenaCatalog{}.find("frenzy");
  Arena arena = *native;
  std::ostringstream text;
  text << std::ifstream{KERF_FRENZY_SCRIPT}.rdbuf();
  arena.mode = kScriptMode;
  arena.script = ArenaScript{{{"frenzy.lua", text.str()}}};
  Value::Table rules;
  for (const auto& [name, value] : std::exchange(arena.rules, {})) rules[name] = value;
  arena.rule_data = rules;

  Match a = joined(native, 4);
  Match b = joined(std::make_shared<const Arena>(load_arena(save_arena(arena))), 4);
  Rng rng{7};
  std::set<std::string> labels;
  const auto fields = [](const Award& award) {
    return std::tie(award.player, award.points, award.at, award.label);
  };
  while (a.tick() < 1800) {
    const std::uint32_t player = 1 + a.tick() / 3 % 4;
    const Inputs inputs =
        a.tick() % 3 == 0 ? Inputs{.strokes = {aimed_stroke(a, player, 3.0 * player, rng)}} : Inputs{};
    const std::vector<Award>& awards = a.step(inputs).changes.awards;
    ASSERT_TRUE(std::ranges::equal(awards, b.step(inputs).changes.awards, {}, fields, fields)) << a.tick();
    for (const Award& award : awards) labels.insert(award.label);
  }
  EXPECT_EQ(a.ranking(), b.ranking());
  EXPECT_THAT(labels, ElementsAre("", "bomb", "combo", "even", "even combo", "tired"));
}

TEST(ScriptArena, GivesRulesOfEveryKind) {
  Match match = scripted(
      "function on_start() print(rules.n, rules.x, rules.s, rules.list[2].a, #rules.list, arena.size.x) end",
      "rules = { n = 3, x = 0.5, s = 'é', list = [1, { a = true }] }\n" + kCrateScene);
  EXPECT_EQ(printed(match), "3 0.5 é true 2 16.0");
}

TEST(ScriptArena, NamesEachFaultAsItLoads) {
  const auto fault = [](const std::string& lua, const std::string& toml = "") {
    return failure_of([&] { scripted_arena(lua, toml + kCrateScene); });
  };
  EXPECT_EQ(fault("\nx = = #1"), "rules.lua:2: unexpected symbol near '='");
  EXPECT_THAT(
      fault("\n\nfunction on_strok() end"),
      StartsWith("rules.lua:3: unknown callback \"on_strok\"; the nearest known one is \"on_stroke\""));
  EXPECT_THAT(fault("function onTick() end"), HasSubstr("\"on_tick\""));
  EXPECT_THAT(fault("require 'gone'"), StartsWith("rules.lua:1: cannot require gone.lua"));
  EXPECT_THAT(fault("game.text('a', 'b')"), HasSubstr("do this in on_start"));
  EXPECT_THAT(fault("", "mode = 'frenzy'\n"), StartsWith("test.toml:1: script: takes the place of"));
  EXPECT_THAT(fault("", "ranking = 'team'\n"), HasSubstr("\"teams\""));
  EXPECT_THAT(fault(std::string(300'000, ' ')), HasSubstr("262144 bytes"));
}

TEST(ScriptGame, KeepsPromptsForAllAndForOneAcrossARestart) {
  Match match = scripted(R"(
    function on_start() game.text("turn", "Waiting") game.button("go", "Go") game.name_team(2, "Blue", "#00f") end
    function on_join(player)
      if player == 2 then game.text("turn", "Yours", 2) game.message("hand", { 7, "K" }, 2) game.button("fold", "Fold", 2) end
    end
    function on_press(player, key) print(player, key) game.button(key, nil, key == "fold" and player or nil) end)");
  restart(match);
  EXPECT_THAT(texts_for(match, 1), ElementsAre("Waiting", "Go"));
  EXPECT_THAT(texts_for(match, 2), ElementsAre("Go", "Yours", R"([7,"K"])", "Fold"));
  EXPECT_THAT(match.game().prompts().teams, ElementsAre(Team{TeamId{2}, "Blue", Colour{0x0000ff}}));
  match.step({.presses = {{PlayerId{1}, "fold"},
                          {PlayerId{1}, "turn"},
                          {PlayerId{3}, "go"},
                          {PlayerId{2}, "fold"},
                          {PlayerId{1}, "go"},
                          {PlayerId{2}, "go"}}});
  EXPECT_EQ(printed(match), "2 fold|1 go");
  match.step({.leaves = {PlayerId{2}}});
  EXPECT_EQ(match.game().prompts().prompts.size(), 1U);
}

TEST(ScriptGame, ReportsChangesFromWhichAClientGetsTheSamePrompts) {
  Match match = scripted(R"(
    function on_tick()
      for _ = 1, math.random(0, 12) do
        local choice = math.random(3)
        game.text("k" .. math.random(5), choice < 3 and choice or nil)
      end
      game.allow_strokes(math.random(2), math.random() < 0.5)
    end)");
  PromptState client;
  client.apply(match.prompts());
  for (int tick = 0; tick < 300; ++tick) {
    client.apply(match.step({}).prompts);
    ASSERT_EQ(client, match.game().prompts()) << tick;
  }
  Match steady =
      scripted("function on_tick() game.text('a', 'b') game.text('c', nil) game.allow_strokes(1, false) end");
  EXPECT_TRUE(steady.step({}).prompts.empty());
  EXPECT_THAT(output_of("game.message('hand', 7, game.find(1).owner)"), HasSubstr("left out for everyone"));
  EXPECT_THAT(output_of("for i = 1, 65 do game.text('k' .. i, i) end"), HasSubstr("the limit is 64"));
}

TEST(ScriptGame, RefusesTheStrokesOfOneWhoIsBarredAlsoWithinASwipe) {
  Match match = scripted(
      "function on_start() game.after(0.1, 'turn') end\n"
      "function on_timer() game.allow_strokes(1, false) end\n"
      "function on_cut(player) game.allow_strokes(player, false) end",
      "swipes = true\n" + kCrateScene);
  StrokeInput stretch = stroke(match, {{0.5, 1}, {0.5, 2}});
  stretch.swipe = 1;
  EXPECT_EQ(match.step({.strokes = {stretch}}).strokes.at(0).outcome, StrokeOutcome::kMissed);
  run(match, 10);
  stretch.points = on_grid({{0.5, 2}, {0.5, 6}});
  EXPECT_EQ(match.step({.strokes = {stretch}}).strokes.at(0).outcome, StrokeOutcome::kRefused);
  restart(match);
  EXPECT_EQ(slash(match, kThroughCrate, 1).strokes.at(0).reason, "You may not cut now");
  EXPECT_EQ(slash(match, kThroughCrate, 2).strokes.at(0).cuts, 1);
}

TEST(ScriptGame, FiresTimersInOrderAcrossARestart) {
  Match match = scripted(R"(
    function on_start()
      game.after(0.5, "b") game.after(0.5, "a") game.after(0.1, "moved") game.after(1, "moved")
      game.after(0.2, "gone") game.cancel("gone")
    end
    function on_timer(name) print(game.tick(), name) if name == "a" then game.after(0, "soon") end end)");
  restart(match);
  run(match, 100);
  EXPECT_EQ(printed(match), "30 b|30 a|31 soon|60 moved");
}

TEST(ScriptGame, SeesWhatTheBackendGaveAndConcludesWhenTheTimeIsUp) {
  Match match{scripted_arena(R"(
    function choose_team(player) return game.player(player).data.side end
    function on_finish()
      local ada = game.player(1)
      game.award(1, game.room_data().bonus)
      game.finish { outcome = "timeout", next = "two", hand_on = { stars = game.handed_on().stars + 1 },
        data = { who = ada.name .. ada.account, team = ada.team, list = { 1, 2.5 }, by_player = { [3] = true } } }
    end)",
                             "seconds = 1\n" + kCrateScene),
              1,
              kNewestSimulation,
              {Value::parse(R"({"bonus": 5})"), Value::parse(R"({"stars": 2})")}};
  match.step({.joins = {{.player = PlayerId{1}, .profile = {"Ada", "#7", Value::parse(R"({"side": 2})")}}}});
  restart(match);
  run(match, 70);
  restart(match);
  EXPECT_EQ(match.scores()[0].points, 5);
  EXPECT_EQ(match.conclusion().data.json(),
            R"({"by_player":{"3":true},"list":[1,2.5],"team":2,"who":"Ada#7"})");
  EXPECT_EQ(std::tuple(match.conclusion().outcome, match.conclusion().next,
                       match.conclusion().hand_on["stars"].number()),
            std::tuple("timeout", "two", 3));
  EXPECT_THAT(output_of("game.finish { data = { 0/0 } }"), HasSubstr("not finite"));
  EXPECT_THAT(output_of("game.finish { outcom = 'won' }"), HasSubstr("unknown key \"outcom\""));
}

TEST(ScriptGame, AllowsWhatAMayCallbackSaysNothingOf) {
  const auto report = [](const std::string& body) {
    Match match = scripted("function may_cut(player, fragment) " + body + " end");
    const StrokeReport stroke = slash(match, kThroughCrate).strokes.at(0);
    return std::string{name_of(stroke.outcome)} + ' ' + stroke.reason;
  };
  EXPECT_EQ(report(""), "cut ");
  EXPECT_EQ(report("return nil"), "refused ");
  EXPECT_EQ(report("return fragment.area < 4, 'Not the ' .. fragment.name"), "refused Not the crate");
  EXPECT_THAT(failure_of([&] { report("game.remove(fragment)"); }),
              HasSubstr("may_cut may look at the game, but not"));
}

TEST(ScriptGame, BuildsAndQueriesAWorldInDegrees) {
  Match match = scripted(R"(
    function on_start()
      local crate = game.named("crate")[1]
      state.hinge = game.add_joint { kind = "hinge", a = crate, motor = { speed = 45 } }
      local ball = game.spawn { shape = "ball", at = { -5, 4 }, name = "b", angle = 30 }
      print(game.set_colour(ball, "#f80"), game.find(ball).colour, ("%.0f"):format(game.find(ball).angle))
      game.add_rope { from = ball, to_at = { x = -5, y = 8 }, name = "r" }
      print(game.cast_ray({ -7, 4 }, { 7, 4 }).fragment.name, #game.in_circle({ 0, 4 }, 6), #game.in_rectangle({ -1, 0 }, { 1, 9 }),
        #game.in_polygon { { 3, 3 }, { 4, 3 }, { 4, 4 } }, #game.outline(crate)[1], game.joints()[2].kind)
    end
    function on_rope_cut(player, name, rope)
      print(player, name)
      game.push(rope.a, { 0, -4 * game.find(rope.a).mass })
      game.set_motor(state.hinge, { speed = 0 })
      print(("%.0f"):format(game.named("crate")[1].angle))
    end
    function on_enter(fragment, zone) print(fragment.name, zone, #game.touching(zone)) end
    function on_wall_touch(fragment, touch) print(touch.normal.y) game.remove(fragment) end)",
                         kCrateScene + "zone = [{ name = 'pit', box = [2, 1], at = [-5, 1] }]");
  run(match, 59);
  slash(match, {{-6, 6}, {-4, 6}});
  run(match, 90);
  EXPECT_EQ(printed(match), "true #ff8800 30|b 2 1 0 4 rope|1 r|45|b pit 1|-1.0");
  EXPECT_EQ(match.fragments().size(), 1U);
}

TEST(ScriptGame, FailsForGoodIfACallbackWithinACallFails) {
  Match match = scripted(
      "function on_spawn() assert(game.tick() == 0, 'late') end\n"
      "function on_cut() pcall(game.reset_fragments) end");
  EXPECT_THAT(failure_of([&] { slash(match, kThroughCrate); }), StartsWith("rules.lua:1: late"));
  EXPECT_THAT(failure_of([] { scripted("function on_spawn() game.reset_fragments() end"); }),
              StartsWith("rules.lua:1: "));
}

}  // namespace
}  // namespace kerf::scenes
