// Crashes, restarts and failing disks.
#include "tests/host/expectations.hpp"

namespace kerf::test {
namespace {

bool has_logged(const World& world, std::string_view words) {
  return std::ranges::any_of(
      world.log(), [&](const LogLine& line) { return line.message.find(words) != std::string::npos; });
}

void await_ranking(World& world, SimBot& bot) {
  ASSERT_TRUE(world.run_until([&] { return bot.mirror().round().storage != Storage::kPending; }, 100s));
}

class Recovering : public testing::TestWithParam<const char*> {};

TEST_P(Recovering, ResumesAKilledMatchWhoseReplayThenVerifies) {
  World world;
  SimBot& bot = world.add_bot({.arena = GetParam()}, {.loss = 0.05, .latency = 30ms});
  SimBot& other = world.add_bot({.arena = GetParam()});
  await_play(world, bot);
  std::map<Tick, std::uint64_t> hashes;
  world.run_until(
      [&] {
        const Match& match = world.room(bot.room())->match();
        hashes[match.tick()] = match.saved_hash();
        return match.tick() == 333;
      },
      10s);
  const std::string match = bot.mirror().match();
  const PlayerId player = bot.player();

  world.crash();
  world.run_for(1s);
  world.start_server();
  const Room* room = world.room(bot.room());
  ASSERT_NE(room, nullptr);
  EXPECT_GE(room->match().tick(), 333 - 70U);
  EXPECT_EQ(room->match().hash(),
            hashes.at(room->match().tick()));  // Fragments, scores and the mode's state.
  EXPECT_GT(room->match().cuts(), 0U);

  ASSERT_TRUE(
      world.run_until([&] { return bot.client().counts().connections == 2 && bot.client().can_cut(); }, 9s));
  EXPECT_EQ(bot.player(), player);
  EXPECT_EQ(bot.mirror().match(), match);
  await_ranking(world, bot);
  EXPECT_EQ(bot.client().counts().desyncs + other.client().counts().desyncs, 0U);

  const Verification proof = verified(world, match);
  ASSERT_EQ(proof.verdict, Verdict::kProved) << proof.message;
  EXPECT_EQ(proof.segments, 2U);
  EXPECT_EQ(proof.result->interruptions, 1U);
  EXPECT_EQ(proof.result->ranking.at(0).points, bot.mirror().round().ranking.at(0).points);
}

INSTANTIATE_TEST_SUITE_P(Modes, Recovering, testing::Values("toss", "teams", "quarry"));

TEST(Recovery, KeepsAResultThatPlayersSawThroughAPowerCut) {
  for (std::uint64_t seed = 1; seed <= 5; ++seed) {
    World world{{.seed = seed}};
    SimBot& bot = world.add_bot({.arena = "toss"});
    await_ranking(world, bot);
    const Round seen = bot.mirror().round();
    ASSERT_EQ(seen.storage, Storage::kStored);
    const std::string match = bot.mirror().match();
    world.crash(seed % 2 == 0 ? MemoryDisk::Crash::kPowerCut : MemoryDisk::Crash::kKill);
    world.start_server();
    world.run_for(20s);

    const std::vector<StoredResult> results = results_on(world);
    ASSERT_EQ(std::ranges::count(results, 1U, [](const StoredResult& each) { return each.result.round; }), 1);
    EXPECT_EQ(results[0].result.match, match);
    EXPECT_EQ(results[0].result.ranking.at(0).points, seen.ranking.at(0).points);
    EXPECT_EQ(verified(world, match).verdict, Verdict::kProved);
  }
}

TEST(Recovery, CheckpointsAtAStopAndLosesNoTick) {
  World world;
  SimBot& bot = world.add_bot({.arena = "toss"});
  await_play(world, bot);
  world.run_until([&] { return world.room(bot.room())->match().tick() == 101; }, 5s);
  const std::uint64_t hash = world.room(bot.room())->match().saved_hash();
  world.stop_server();
  EXPECT_EQ(bot.reason(), "restarting");
  world.run_for(20s);
  world.start_server();
  EXPECT_EQ(world.room(bot.room())->match().hash(), hash);
  ASSERT_TRUE(world.run_until([&] { return bot.client().can_cut(); }, 2s));
  await_ranking(world, bot);
  const Verification proof = verified(world, bot.mirror().match());
  EXPECT_EQ(proof.verdict, Verdict::kProved) << proof.message;
}

TEST(Recovery, KeepsInvitesAndAnOperatorsTerms) {
  World world;
  const RoomTerms terms{
      .roster = {{"ann", "Ann"}}, .rounds = 1, .patience = 6000, .metadata = R"({"cup":7})"};
  const std::string invite =
      std::get<0>(world.front().open_private("plank", Address::loopback(), world.now()))->spec.invite;
  ASSERT_TRUE(std::get<0>(world.front().open_managed("final", "plank", terms, world.now())).is_new);
  world.run_for(300ms);
  world.crash();
  world.start_server();

  EXPECT_EQ(error_of(world.join({.name = "a", .room = invite})), "");
  EXPECT_FALSE(std::get<0>(world.front().open_managed("final", "plank", terms, world.now())).is_new);
  world.add<RawClient>(world.admit("final", {.account = "ann"}));
  world.run_for(10s);
  const MatchResult result = results_on(world).at(0).result;
  EXPECT_EQ(result.metadata, terms.metadata);
  EXPECT_EQ(result.ranking.at(0).account, "ann");
  for (const std::string& path : world.disk().paths()) {
    if (path.starts_with("checkpoints")) continue;
    EXPECT_TRUE(std::ranges::search(world.disk().contents(path), invite).empty()) << path;
  }
}

TEST(Recovery, GivesNobodyASeatThatWasLostWithTheProcess) {
  World world;
  const std::string room = world.add<RawClient>(world.join({"ann", "plank"})).ticket.room;
  world.run_for(1s);
  const JoinTicket lost = ticket_of(world.join({"bob", "plank"}));
  world.crash();
  world.start_server();
  ASSERT_EQ(ticket_of(world.join({.name = "eve", .room = room})).player, lost.player);
  EXPECT_EQ(error_of(world.join({.seat = lost.seat})), "seat_expired");
}

TEST(Storage, ThatFailsIsToldToPlayersAndTriedAgain) {
  World world;
  SimBot& bot = world.add_bot({.arena = "toss"});
  await_play(world, bot);
  world.run_for(2s);
  world.disk().set_read_only(true);
  await_ranking(world, bot);
  const std::string match = bot.mirror().match();
  EXPECT_EQ(bot.mirror().round().storage, Storage::kFailed);
  EXPECT_TRUE(bot.mirror().round().ranking.empty());  // A crash now would play the end again.
  EXPECT_TRUE(has_logged(world, "checkpoints are not being stored"));
  EXPECT_TRUE(has_logged(world, "results are not being stored"));
  EXPECT_EQ(world.storage().stats().results_waiting.get(), 1U);
  EXPECT_GT(world.storage().stats().failures.at(raw(FileKind::kReplay)).get(), 0U);

  await_play(world, bot);  // The next round.
  world.disk().set_read_only(false);
  world.run_for(2s);
  EXPECT_EQ(world.storage().stats().results_waiting.get(), 0U);
  EXPECT_EQ(results_on(world).at(0).result.match, match);
  EXPECT_EQ(verified(world, match).verdict, Verdict::kProved);
  expect_clean_finish(world, {&bot});
}

TEST(Storage, KeepsARoomsResultsInOrderAndHoldsUpNoOtherRoomsRemoval) {
  World world;
  const auto finish = [&](RoomKey room, std::uint32_t round) {
    return world.storage().finish(room, {.match = match_id_of({}, round), .round = round}, {},
                                  test_arenas().find("plank"));
  };
  const std::string other = ticket_of(world.join({"a", "plank"})).room;
  world.run_for(1050ms);
  world.disk().set_read_only(true);
  const StorageReceipt first = finish(RoomKey{1}, 1);
  world.run_for(10ms);
  world.disk().set_read_only(false);
  const StorageReceipt second = finish(RoomKey{1}, 2);
  world.ask(other, request::Close{.message = "closed"});
  world.run_for(50ms);
  EXPECT_EQ(std::pair(first->load(), second->load()), std::pair(Storage::kFailed, Storage::kFailed));
  EXPECT_TRUE(Store{world.disk()}.recover(0).rooms.empty());

  world.run_for(1s);
  EXPECT_EQ(std::pair(first->load(), second->load()), std::pair(Storage::kStored, Storage::kStored));
  EXPECT_EQ(results_on(world).at(0).result.round, 1U);
}

TEST(Storage, ThatStallsHoldsUpNoTickAndLosesNothing) {
  World world;
  SimBot& bot = world.add_bot({.arena = "toss"});
  await_play(world, bot);
  world.disk_stalled = true;
  await_ranking(world, bot);
  EXPECT_EQ(bot.mirror().round().storage, Storage::kFailed);
  EXPECT_TRUE(has_logged(world, "the disk is too slow"));
  EXPECT_GT(world.stats().checkpoints_skipped.get(), 5U);

  world.disk_stalled = false;
  world.run_for(200ms);
  EXPECT_EQ(bot.mirror().round().storage, Storage::kStored);
  EXPECT_EQ(bot.mirror().round().ranking.size(), 1U);
  EXPECT_EQ(verified(world, bot.mirror().match()).verdict, Verdict::kProved);
  expect_clean_finish(world, {&bot});
}

TEST(Failure, InOneRoomEndsThatRoomAloneAndKeepsItsReplay) {
  World world;
  SimBot& bystander = world.add_bot({.arena = "toss"});
  auto& breaker = world.add<RawClient>(world.join({"a", "brittle"}));
  ASSERT_TRUE(breaker.await(Phase::kPlay));
  world.run_for(2s);
  const std::string match = breaker.mirror().match();
  breaker.strike(down_through(0));
  EXPECT_EQ(breaker.goodbye(), GoodbyeReason::kRoomClosed);
  EXPECT_EQ(world.room(breaker.ticket.room), nullptr);
  EXPECT_EQ(world.stats().room_failures.get(), 1U);

  const Verification proof = verified(world, match);
  ASSERT_EQ(proof.verdict, Verdict::kProved) << proof.message;
  EXPECT_EQ(proof.result->ending, Ending::kError);
  EXPECT_EQ(proof.result->message, "the mode broke");
  expect_clean_finish(world, {&bystander});
  world.crash();
  world.start_server();
  EXPECT_EQ(world.room(breaker.ticket.room), nullptr);
}

TEST(Results, SayHowAMatchEndedAndListThoseWhoLeft) {
  World world;
  SimBot& leaver = world.add_bot({"leaver", "toss"});
  SimBot& stayer = world.add_bot({"stayer", "toss"});
  SimBot& quitter = world.add_bot({"quitter", "plank"});
  world.run_for(3s);
  leaver.bot().stop(world.now(), 1s);
  quitter.bot().stop(world.now(), 1s);
  world.run_for(1s);
  world.ask(stayer.room(), request::Close{.message = "rain"});
  world.run_for(1s);

  const std::vector<StoredResult> results = results_on(world);
  ASSERT_EQ(results.size(), 2U);
  EXPECT_EQ(results[0].result.ending, Ending::kAbandoned);
  const MatchResult& closed = results[1].result;
  EXPECT_EQ(closed.ending, Ending::kClosed);
  ASSERT_EQ(closed.ranking.size(), 2U);
  EXPECT_EQ(closed.ranking[0].name, "stayer");
  EXPECT_TRUE(closed.ranking[1].left);
  EXPECT_EQ(stayer.reason(), "room_closed");
  for (const StoredResult& stored : results) {
    const Verification proof = verified(world, stored.result.match);
    EXPECT_EQ(proof.verdict, Verdict::kProved) << proof.message;
  }
}

}  // namespace
}  // namespace kerf::test
