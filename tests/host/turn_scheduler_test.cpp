#include "server/host/shard/turn_scheduler.hpp"

#include <set>

#include <gtest/gtest.h>

namespace kerf::host {
namespace {

using namespace std::chrono_literals;

constexpr Instant kFirstTurn{1h};

TurnScheduler started_scheduler(std::uint64_t pairing_load = 700) {
  TurnScheduler scheduler{pairing_load};
  scheduler.restart(kFirstTurn);
  return scheduler;
}

TEST(TurnScheduler, GivesEveryGroupOneTurnInEachPeriodAndDoesNotDrift) {
  TurnScheduler scheduler = started_scheduler();
  for (std::uint64_t period = 0; period < 600; ++period) {
    ASSERT_EQ(scheduler.due(), kFirstTurn + static_cast<int>(period) * kTickPeriod);
    std::set<std::size_t> groups;
    while (scheduler.period() == period) {
      ASSERT_EQ(scheduler.opens_at(), kFirstTurn + static_cast<int>(period) * kTickPeriod);
      ASSERT_TRUE(groups.insert(scheduler.leading_group()).second);
      ASSERT_TRUE(groups.insert(scheduler.resting_group()).second);
      ASSERT_EQ(scheduler.end_turn(scheduler.due()), 0U);
    }
    ASSERT_EQ(groups.size(), TurnScheduler::kGroups);
  }
}

TEST(TurnScheduler, CatchesUpAfterAShortStallAndCountsWhatALongOneSkips) {
  TurnScheduler scheduler = started_scheduler();
  EXPECT_EQ(scheduler.end_turn(kFirstTurn + 250ms), 0U);
  EXPECT_EQ(scheduler.due(), kFirstTurn + TurnScheduler::kTurnPeriod);
  EXPECT_EQ(scheduler.end_turn(kFirstTurn + 3s), 172U);
  EXPECT_EQ(scheduler.due(), kFirstTurn + 3s - 125ms);
}

TEST(TurnScheduler, BeginsEachPairWithItsSnapshot) {
  for (const Tick first : {Tick{0}, Tick{1}}) {
    TurnScheduler scheduler = started_scheduler(0);
    Tick tick = first;
    std::uint64_t next_period = 0;
    for (int pair = 0; pair < 5; ++pair) {
      const Tick before = tick;
      for (; scheduler.owes_paired_tick(next_period, tick % 2 == 1); ++next_period) ++tick;
      EXPECT_EQ(tick - before, pair == 0 && first == 0 ? 3U : 2U);
      EXPECT_EQ(tick % 2, 1U);
      for (std::size_t turn = 0; turn < TurnScheduler::kGroups; ++turn) scheduler.end_turn(scheduler.due());
    }
  }
}

TEST(TurnScheduler, PairsTicksUnderLoadUntilTheLoadIsWellBelowThat) {
  TurnScheduler scheduler = started_scheduler();
  Instant now = kFirstTurn;
  const auto pairs_under = [&](int percent) {
    for (int i = 0; i < 20; ++i) {
      scheduler.add_busy_time(percent * 5ms);
      scheduler.measure_load(now += 500ms);
    }
    return scheduler.pairs_ticks();
  };
  EXPECT_FALSE(pairs_under(69));
  EXPECT_TRUE(pairs_under(71));
  EXPECT_TRUE(pairs_under(54));
  EXPECT_FALSE(pairs_under(52));
  EXPECT_TRUE(pairs_under(90));
  scheduler.add_busy_time(1h);
  scheduler.restart(now += 1h);
  scheduler.measure_load(now + 500ms);
  EXPECT_EQ(scheduler.load_permille(), 0U);
  EXPECT_FALSE(scheduler.pairs_ticks());
}

}  // namespace
}  // namespace kerf::host
