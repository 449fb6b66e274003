// What players and operators find after the server has ended and started again.
#include "tests/host/expectations.hpp"

namespace kerf::test {
namespace {

const ArenaCatalog& edited_arenas() {
  static const ArenaCatalog arenas{KERF_TEST_DATA "/../host/edited_arenas"};
  return arenas;
}

RawClient& rejoin(World& world, const RawClient& earlier) {
  return world.add<RawClient>(world.join({.seat = earlier.ticket.seat}));
}

void crash_and_restart(World& world, MemoryDisk::Crash kind = MemoryDisk::Crash::kKill) {
  world.crash(kind);
  world.start_server();
}

// The refusal's code, or "" for any other answer. The world runs no further than it takes.
std::string outcome_of(World& world, const std::string& room, RoomRequest asked) {
  const World::LaterAnswer answer = world.ask(room, std::move(asked));
  if (!world.run_until([&] { return answer->has_value(); }, 4s)) return "no answer";
  const auto* refusal = std::get_if<Refusal>(&**answer);
  return refusal ? refusal->error : "";
}

void expect_all_proved(World& world, std::size_t results) {
  ASSERT_EQ(results_on(world).size(), results);
  for (const StoredResult& stored : results_on(world)) {
    const Verification proof = verified(world, stored.result.match);
    EXPECT_EQ(proof.verdict, Verdict::kProved) << proof.message;
  }
}

class Resuming : public testing::Test {
 protected:
  void SetUp() override {
    open_for(world, "r", "plank", {.rounds = 1});
    ann = &enter_as(world, "r", "ann");
    bob = &enter_as(world, "r", "bob");
    spectator = &world.add<RawClient>(world.admit("r", {.role = Role::kSpectator, .account = "eve"}));
    ASSERT_TRUE(ann->await(Phase::kPlay));
    world.run_for(1500ms);
  }

  [[nodiscard]] Tick match_tick() const { return world.room("r")->match().tick(); }

  World world;
  RawClient* ann = nullptr;
  RawClient* bob = nullptr;
  RawClient* spectator = nullptr;
};

TEST_F(Resuming, WaitsForEveryPlayerWhoWasConnectedAndKeepsTheEarlyOnesCompany) {
  crash_and_restart(world);
  const Tick paused_at = match_tick();
  rejoin(world, *spectator);
  RawClient& early = rejoin(world, *ann);
  world.run_for(8s);
  EXPECT_EQ(match_tick(), paused_at);
  EXPECT_EQ(early.mirror().round().phase, Phase::kCountdown);
  EXPECT_EQ(early.strike(down_through(0)).value().outcome, StrokeOutcome::kNotPlaying);

  rejoin(world, *bob);
  world.run_for(100ms);
  EXPECT_GT(match_tick(), paused_at);
  EXPECT_EQ(early.mirror().round().phase, Phase::kPlay);
  EXPECT_EQ(early.strike(down_through(0)).value().outcome, StrokeOutcome::kCut);
  ASSERT_TRUE(early.await(Phase::kResults));
  world.run_for(1s);
  EXPECT_EQ(early.mirror().counts().desyncs, 0U);
  EXPECT_EQ(results_on(world).at(0).result.ticks, 6 * kTicksPerSecond);
  expect_all_proved(world, 1);
}

TEST_F(Resuming, WaitsTenSecondsAtMostAlsoAfterAStopWithinThePause) {
  crash_and_restart(world);
  const Tick paused_at = match_tick();
  for (const Duration wait : {1000ms, 1017ms, 1017ms}) {
    world.run_for(wait);
    world.stop_server();
    world.start_server();
  }
  rejoin(world, *ann);
  world.run_for(9900ms);
  EXPECT_EQ(match_tick(), paused_at);
  world.run_for(200ms);
  EXPECT_GT(match_tick(), paused_at);
  world.run_for(7s);
  expect_all_proved(world, 1);
}

TEST_F(Resuming, DoesNotWaitForOneWhoHadDroppedBefore) {
  bob->netcode.disconnect();
  world.run_for(500ms);
  crash_and_restart(world);
  const Tick paused_at = match_tick();
  rejoin(world, *ann);
  world.run_for(100ms);
  EXPECT_GT(match_tick(), paused_at);
}

TEST_F(Resuming, KeepsAKickThatWasAnsweredInPlayOrInThePause) {
  for (const RawClient* kicked : {ann, bob}) {
    ASSERT_EQ(outcome_of(world, "r", request::Kick{kicked->ticket.player, "out"}), "");
    crash_and_restart(world, MemoryDisk::Crash::kPowerCut);
    EXPECT_EQ(error_of(world.join({.seat = kicked->ticket.seat})), "seat_expired");
  }
}

TEST_F(Resuming, KeepsACloseThatWasAnsweredInThePauseAndItsResultProves) {
  crash_and_restart(world);
  world.run_for(1017ms);
  world.ask("r", request::Kick{ann->ticket.player, "out"});
  ASSERT_EQ(outcome_of(world, "r", request::Close{.message = "rain"}), "");
  crash_and_restart(world, MemoryDisk::Crash::kPowerCut);
  EXPECT_EQ(world.room("r"), nullptr);
  expect_all_proved(world, 1);
}

TEST(Operator, IsAnsweredOnlyOnceAnOpeningAStartOrACloseOutlivesAPowerCut) {
  for (std::uint64_t seed = 1; seed <= 4; ++seed) {
    World world{{.seed = seed}};
    open_for(world, "r", "plank", {.start = StartRule::kOnCommand});
    ASSERT_EQ(outcome_of(world, "r", request::Persist{}), "");
    crash_and_restart(world, MemoryDisk::Crash::kPowerCut);
    ASSERT_NE(world.room("r"), nullptr);

    ASSERT_EQ(outcome_of(world, "r", request::Start{}), "");
    crash_and_restart(world, MemoryDisk::Crash::kPowerCut);
    world.run_for(1s);
    EXPECT_EQ(world.room("r")->status().phase, Phase::kPlay);

    ASSERT_EQ(outcome_of(world, "r", request::Close{}), "");
    crash_and_restart(world, MemoryDisk::Crash::kPowerCut);
    EXPECT_EQ(world.room("r"), nullptr);
  }
}

TEST(Operator, IsToldWhenAFailingOrStalledDiskHasNotStoredWhatWasDone) {
  World world;
  open_for(world, "r", "plank", {.start = StartRule::kOnCommand});
  const RawClient& ann = enter_as(world, "r", "ann");
  world.run_for(1s);
  world.disk().set_read_only(true);
  EXPECT_EQ(outcome_of(world, "r", request::Kick{ann.ticket.player, "out"}), "not_stored");
  EXPECT_EQ(outcome_of(world, "r", request::Kick{ann.ticket.player, "out"}), "not_stored");
  world.disk().set_read_only(false);
  EXPECT_EQ(outcome_of(world, "r", request::Kick{ann.ticket.player, "out"}), "no_such_player");
  world.disk_stalled = true;
  EXPECT_EQ(outcome_of(world, "r", request::Close{}), "not_stored");
  EXPECT_TRUE(world.front().directory().unstored_close("r", world.now()));
  world.disk_stalled = false;
  world.run_for(1s);
  EXPECT_FALSE(world.front().directory().unstored_close("r", world.now()));
}

TEST(Operator, IsToldWhenARoomThatClosedByItselfCouldComeBack) {
  World world;
  open_for(world, "r", "plank", {.start = StartRule::kOnCommand, .patience = 2 * kTicksPerSecond});
  world.run_for(1s);
  world.disk().set_read_only(true);
  ASSERT_TRUE(world.run_until([&] { return world.front().directory().find("r") == nullptr; }, 1min));
  world.run_for(1s);
  EXPECT_TRUE(world.front().directory().unstored_close("r", world.now()));
  world.disk().set_read_only(false);
  world.run_for(2s);
  EXPECT_FALSE(world.front().directory().unstored_close("r", world.now()));
}

TEST(Stopping, LeavesTimeBetweenTheGoodbyeAndTheDisconnect) {
  World world;
  auto& player = world.add<RawClient>(world.join({"a", "plank"}));
  ASSERT_TRUE(player.await(Phase::kPlay));
  world.shard().carry_out(order::Stop{[](Instant) {}}, world.now());
  ASSERT_TRUE(world.run_until([&] { return player.goodbye() == GoodbyeReason::kRestarting; }, 1s));
  world.run_for(400ms);
  EXPECT_TRUE(player.netcode.connected());
  world.run_for(200ms);
  EXPECT_FALSE(player.netcode.connected());
}

TEST(Stopping, BringsBackThePlayersOfAPublicRoomWhoseRoundEndedInTheDrain) {
  World world;
  SimBot& bot = world.add_bot({.arena = "plank"});
  await_play(world, bot);
  const PlayerId player = bot.player();
  world.front().directory().drain();
  world.run_for(15s);
  EXPECT_TRUE(world.front().directory().drained());
  world.stop_server();
  world.start_server();
  await_play(world, bot);
  EXPECT_EQ(bot.player(), player);
  EXPECT_EQ(bot.mirror().round().number, 2U);
}

TEST(EditedArena, IsPlayedFromTheNextRoundOnByThoseWhoStillHaveASeat) {
  World world;
  const std::array bots{&world.add_bot({"a", "plank"}), &world.add_bot({"b", "plank"}),
                        &world.add_bot({"c", "plank"})};
  await_play(world, *bots[0]);
  const auto plank_area = [&] { return world.room(bots[0]->room())->match().ledger().spawned; };
  const auto before = plank_area();
  world.stop_server();
  world.arenas = &edited_arenas();
  world.start_server();
  await_play(world, *bots[0]);
  EXPECT_EQ(plank_area(), before);

  ASSERT_TRUE(world.run_until(
      [&] { return bots[0]->mirror().round().number == 2 && bots[0]->client().can_cut(); }, 20s));
  EXPECT_EQ(plank_area(), before / 2);
  EXPECT_EQ(world.front().directory().list().at(0)->spec.arena, edited_arenas().find("plank"));
  EXPECT_TRUE(bots[1]->client().can_cut());
  EXPECT_EQ(bots[2]->reason(), "full");
  world.run_for(2s);
  crash_and_restart(world);
  EXPECT_EQ(plank_area(), before / 2);
  ASSERT_TRUE(world.run_until([&] { return bots[0]->mirror().round().number == 3; }, 30s));
  EXPECT_EQ(bots[0]->client().counts().connections, 3U);  // One more for each restart, and no other.
  EXPECT_EQ(bots[0]->client().counts().desyncs, 0U);
  expect_all_proved(world, 2);
}

TEST(DeletedArena, ClosesItsRoomAfterTheRoundUnlessABackendOpenedIt) {
  World world;
  SimBot& bot = world.add_bot({.arena = "toss"});
  open_for(world, "cup", "toss", {});
  await_play(world, bot);
  world.stop_server();
  world.arenas = &edited_arenas();
  world.start_server();
  ASSERT_TRUE(world.run_until([&] { return bot.done(); }, 20s));
  EXPECT_EQ(bot.reason(), "room_closed");
  EXPECT_EQ(bot.mirror().round().number, 1U);
  EXPECT_EQ(results_on(world).at(0).result.ending, Ending::kFinished);
  EXPECT_NE(world.room("cup"), nullptr);
}

}  // namespace
}  // namespace kerf::test
