// Scripted rooms: prompts on the wire, levels, reloads, and what a replay proves of them.
#include <gmock/gmock.h>

#include "tests/arenas/arena_folder.hpp"
#include "tests/host/expectations.hpp"

namespace kerf::test {
namespace {

using testing::Contains;
using testing::HasSubstr;

std::string prompt_of(const Mirror& mirror, std::string_view key) {
  const std::vector<Prompt>& prompts = mirror.prompts().prompts;
  const auto found = std::ranges::find(prompts, key, &Prompt::key);
  return found == prompts.end() ? "none" : found->text;
}

bool reaches_level(World& world, const std::function<const Mirror&()>& mirror, const std::string& level) {
  return world.run_until(
      [&] { return prompt_of(mirror(), "level") == level && mirror().round().phase == Phase::kPlay; }, 40s);
}

TEST(Scripts, APrivatePromptReachesOnlyItsPlayerAlsoAfterARejoin) {
  for (const Encoding encoding : {Encoding::kPlain, Encoding::kPacked, Encoding::kDense}) {
    World world;
    open_for(world, "r", "relay", {.rounds = 1});
    const auto enter = [&](SeatRequest seat) -> RawClient& {
      auto& client = world.add<RawClient>(world.admit("r", std::move(seat)), Choice{.encoding = encoding});
      EXPECT_TRUE(client.await(Phase::kPlay));
      world.run_for(200ms);
      return client;
    };
    const std::string secret = R"({"data":{"deck":[3]},"name":"Ada"})";
    EXPECT_EQ(prompt_of(enter({.name = "Ada", .account = "a", .data = R"({"deck":[3]})"}).mirror(), "secret"),
              secret);
    const RawClient& spectator = enter({.role = Role::kSpectator, .account = "s"});
    EXPECT_EQ(prompt_of(enter({.name = "Bo", .account = "b"}).mirror(), "secret"),
              R"({"data":{},"name":"Bo"})");
    EXPECT_EQ(prompt_of(enter({.account = "a"}).mirror(), "secret"), secret);
    EXPECT_EQ(prompt_of(spectator.mirror(), "secret"), "none");
    EXPECT_EQ(prompt_of(spectator.mirror(), "level"), "Level 1");
    world.run_for(8s);
    EXPECT_EQ(verified(world, results_on(world).at(0).result.match).verdict, Verdict::kProved);
  }
}

TEST(Scripts, APressEndsALevelAndTheRoomMovesOnWithItsConnections) {
  World world;
  SimBot& ada = world.add_bot({"Ada", "relay"}, {.loss = 0.05, .latency = 40ms});
  const auto mirror = [&]() -> const Mirror& { return ada.mirror(); };
  ASSERT_TRUE(reaches_level(world, mirror, "Level 1"));
  SimBot& old = world.add_bot({.client = {.join = {"Old", "relay"}, .choice = {.features = 0}}}, {}, {});
  world.run_for(1s);
  const PlayerId seat = old.player();
  ada.client().send(Press{"end"}, world.now());
  ASSERT_TRUE(world.run_until([&] { return ada.mirror().round().outcome == "passed"; }, 2s));
  ASSERT_TRUE(reaches_level(world, mirror, "Level 2"));
  EXPECT_EQ(ada.mirror().welcome().scenery->title, "Relay 2");
  EXPECT_EQ(ada.client().counts().connections, 1U);
  EXPECT_EQ(
      std::tuple(old.mirror().welcome().scenery->arena, old.player(), old.client().counts().connections),
      std::tuple("relay-2", seat, 2U));
  ASSERT_TRUE(reaches_level(world, mirror, "Level 3"));
  EXPECT_EQ(ada.client().counts().desyncs, 0U);
  for (const auto& [result, json] : results_on(world)) {
    EXPECT_EQ(result.conclusion.data["level"].number(), result.round);
    EXPECT_EQ(verified(world, result.match).verdict, Verdict::kProved)
        << verified(world, result.match).message;
  }
}

TEST(Scripts, BotsCutOnlyInTheirTurn) {
  World world;
  const std::vector<SimBot*> bots{&world.add_bot({"Ada", "relay"}, {}, 5),
                                  &world.add_bot({"Bo", "relay"}, {}, 5)};
  ASSERT_TRUE(world.run_until([&] { return !bots[0]->mirror().prompts().barred.empty(); }, 5s));
  for (int turn = 0; turn < 4; ++turn) {
    world.run_for(turn == 0 ? 500ms : 1s);
    EXPECT_NE(bots[0]->client().can_cut(), bots[1]->client().can_cut());
  }
  EXPECT_GT(bots[0]->points(), 0);
  EXPECT_GT(bots[1]->points(), 0);
}

TEST(Scripts, ALevelAndWhatItHandsOnOutliveACrashAtAnyMoment) {
  for (Duration wait = 5500ms; wait < 9s; wait += 330ms) {
    World world;
    SimBot& ada = world.add_bot({"Ada", "relay"});
    world.run_for(wait);
    world.crash();
    world.start_server();
    ASSERT_TRUE(world.run_until([&] { return results_on(world).size() == 2; }, 60s)) << ada.reason();
    const MatchResult second = results_on(world)[1].result;
    EXPECT_EQ(std::pair(second.arena, second.conclusion.data["level"].number()),
              std::pair(std::string{"relay-2"}, 2.0));
    for (const auto& [result, json] : results_on(world))
      EXPECT_EQ(verified(world, result.match).verdict, Verdict::kProved)
          << verified(world, result.match).message;
  }
}

TEST(Scripts, ARoundThatHandsOnNothingPassesOnWhatItGot) {
  const ArenaFolder folder;
  folder.write("a.toml", "script = 'a.lua'\nseconds = 1\nresults_seconds = 0\n" + std::string{kPlankShape});
  folder.write("a.lua",
               "function on_finish() local got = game.handed_on().n "
               "game.finish { data = got, hand_on = not got and { n = 7 } or nil } end");
  const ArenaCatalog arenas{folder.path(), false};
  World world{{.arenas = &arenas}};
  world.add_bot({"Ada", "a"});
  ASSERT_TRUE(world.run_until([&] { return results_on(world).size() == 3; }, 30s));
  EXPECT_EQ(results_on(world)[2].result.conclusion.data, Value{7});
}

TEST(Scripts, ABackendsRoomKeepsItsDataAndIsStillTheSameRoomAtALaterLevel) {
  World world;
  const RoomTerms terms{.rounds = 3, .patience = 600, .data = R"({"league":4})"};
  open_for(world, "r", "relay", terms);
  RawClient& ada = enter_as(world, "r", "a");
  ASSERT_TRUE(reaches_level(world, [&]() -> const Mirror& { return ada.mirror(); }, "Level 2"));
  world.crash();
  world.start_server();
  EXPECT_FALSE(std::get<Front::Opened>(world.front().open_managed("r", "relay", terms, world.now())).is_new);
  ASSERT_TRUE(world.run_until([&] { return results_on(world).size() == 2; }, 60s));
  EXPECT_THAT(results_on(world)[1].json, HasSubstr(R"("room":{"league":4})"));
}

TEST(Scripts, AnErrorOrALevelThatIsNotThereEndsOnlyItsOwnRoom) {
  World world;
  SimBot& other = world.add_bot({"Bo", "relay"});
  open_for(world, "brittle", "relay", {.data = R"({"is_brittle":true})"});
  open_for(world, "lost", "relay", {.data = R"({"next":"nowhere"})"});
  RawClient& ada = enter_as(world, "brittle", "a");
  const RawClient& cy = enter_as(world, "lost", "c");
  ASSERT_TRUE(ada.await(Phase::kPlay));
  ada.session.send(Press{"end"});
  world.run_for(9s);
  EXPECT_EQ(ada.goodbye(), GoodbyeReason::kRoomClosed);
  EXPECT_EQ(cy.goodbye(), GoodbyeReason::kRoomClosed);
  const MatchResult result = results_on(world).at(0).result;
  EXPECT_EQ(result.ending, Ending::kError);
  EXPECT_THAT(result.message,
              testing::MatchesRegex("relay.lua:[0-9]+: it broke\ntraceback of on_press:\n.*"));
  EXPECT_THAT(world.log(), Contains(testing::Field(&LogLine::message, HasSubstr(result.message))));
  EXPECT_THAT(world.log(),
              Contains(testing::Field(&LogLine::message, HasSubstr("the next level, \"nowhere\""))));
  EXPECT_EQ(prompt_of(other.mirror(), "level"), "Level 2");
}

TEST(Scripts, AReloadTakesEffectAtTheNextRoundOrUnderWatchAtOnce) {
  const ArenaReload reload{std::make_shared<const ArenaCatalog>(KERF_TEST_DATA "/../host/edited_arenas"),
                           {"plank"}};
  for (const bool watches : {false, true}) {
    World world{{.front = {.seat_key = "a key that is only for tests", .watches = watches}}};
    SimBot& ada = world.add_bot({"Ada", "plank"});
    SimBot& bo = world.add_bot({"Bo", "toss"});
    await_play(world, ada);
    world.run_for(1s);
    world.front().reload(reload);
    world.run_for(200ms);
    EXPECT_EQ(ada.mirror().round().number, watches ? 2U : 1U);
    EXPECT_EQ(bo.mirror().round().number, 1U);
    ASSERT_TRUE(world.run_until([&] { return ada.mirror().round().number == 2; }, 20s));
    EXPECT_EQ(world.room(ada.room())->spec().arena, reload.arenas->find("plank"));
    EXPECT_EQ(ada.client().counts().connections, 1U);
    for (const auto& [result, json] : results_on(world))
      EXPECT_EQ(verified(world, result.match).verdict, Verdict::kProved);
  }
}

}  // namespace
}  // namespace kerf::test
