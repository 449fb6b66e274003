// When a shard reads its datagrams and takes its rooms' ticks.
#include "tests/host/expectations.hpp"

namespace kerf::test {
namespace {

std::vector<SimBot*> fill_frenzy(World& world, std::size_t count, const sim::LinkProfile& link = {}) {
  std::vector<SimBot*> bots;
  while (bots.size() < count) bots.push_back(&world.add_bot({.arena = "frenzy"}, link));
  for (SimBot* bot : bots) await_play(world, *bot);
  return bots;
}

TEST(PairedTicks, KeepThePoseRateAndCostAStrokeOneTickAtMost) {
  World world{{.pairs_ticks = true}};
  const std::vector<SimBot*> bots = fill_frenzy(world, 16, {.latency = 40ms});
  world.run_for(2s);
  const std::uint64_t ticks = world.stats().ticks.get();
  const std::uint64_t blocks = bots[0]->mirror().counts().pose_blocks;
  world.run_for(10s);
  EXPECT_NEAR(static_cast<double>(world.stats().ticks.get() - ticks), 2 * 600, 4);
  EXPECT_NEAR(static_cast<double>(bots[0]->mirror().counts().pose_blocks - blocks), 300, 1);
  EXPECT_EQ(world.stats().late_ticks.get(), 0U);
  expect_clean_finish(world, bots);
  sim::Tally all;
  for (const SimBot* bot : bots) all += bot->tally();
  EXPECT_GT(all.stroke_time.quantile(0.99), 80ms + 25ms);
  EXPECT_LE(all.stroke_time.quantile(1), 80ms + 36ms);
  EXPECT_GE(all.cuts * 3, all.strokes_sent);
}

TEST(PairedTicks, ComeWithLoadAndGoWithItWhileTheMatchKeepsItsTime) {
  World world;
  const std::vector<SimBot*> bots = fill_frenzy(world, 8);
  const Room& room = *world.room(bots[0]->room());
  const Instant start = world.now();
  const Tick first = room.match().tick();
  // Gives the most ticks that the room took at once, in the last second.
  const auto run_under = [&](int load_percent) {
    Tick most = 0;
    for (int step = 0; step < 1000; ++step) {
      const Tick before = room.match().tick();
      world.shard().add_busy_time(Duration{4ms} * load_percent / 100);
      world.run_for(4ms);
      if (step >= 750) most = std::max(most, room.match().tick() - before);
    }
    EXPECT_NEAR(room.match().tick() - first, static_cast<double>((world.now() - start) / kTickPeriod), 3);
    return most;
  };
  EXPECT_EQ(run_under(60), 1U);
  EXPECT_EQ(world.stats().paired_ticks.get(), 0U);
  EXPECT_EQ(run_under(78), 2U);
  EXPECT_EQ(run_under(60), 2U);
  EXPECT_EQ(run_under(40), 1U);
  EXPECT_GT(world.stats().paired_ticks.get(), 300U);
  expect_clean_finish(world, bots);
}

TEST(Load, LeavesOutWhatTheThreadDidBeforeItHadRooms) {
  World world;
  world.shard().add_busy_time(10s);
  world.shard().run();
  fill_frenzy(world, 1);
  EXPECT_EQ(world.stats().load_permille.get(), 0U);
  EXPECT_EQ(world.stats().paired_ticks.get(), 0U);
}

TEST(Inbox, LosesNothingOfAClientToAFloodFromItsAddress) {
  World world;
  auto& client = world.add<RawClient>(world.join({"flooded", "plank"}));
  ASSERT_TRUE(client.await(Phase::kPlay));
  const auto dropped = [&] {
    std::uint64_t sum = 0;
    for (const auto& counter : world.stats().dropped) sum += counter.get();
    return sum;
  };
  const Bytes junk(1000, 0x15);
  const std::size_t flood = 4 * Inbox::kMaxBytes / junk.size();
  for (std::size_t i = 0; i < flood; ++i) world.send(client.address, junk);
  world.run_for(1us);
  EXPECT_GT(dropped(), flood * 3 / 4);  // They were not kept for the tick.
  for (std::size_t i = 0; i < flood; ++i) world.send(client.address, junk);
  EXPECT_TRUE(client.strike(down_through(0)));
  EXPECT_EQ(dropped(), 2 * flood);
}

}  // namespace
}  // namespace kerf::test
