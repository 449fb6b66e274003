#include <gtest/gtest.h>

#include "tests/simulation/run/simulation_run.hpp"

namespace kerf::test {
namespace {

TEST(Simulation, KeepsEveryPromiseThroughFixedSeeds) {
  OrdealCounts total;
  for (std::uint64_t seed = 1; seed <= 6; ++seed) {
    const OrdealReport report = run_ordeal(seed);
    EXPECT_EQ(report.failure, "");
    total += report.counts;
  }
  // It must have had something to check.
  EXPECT_GT(total.results_seen, 100U);
  EXPECT_GT(total.replays_proved, 100U);
  EXPECT_GT(total.mirrors_compared, 1000U);
  EXPECT_GT(total.crashes, 10U);
  EXPECT_GT(total.rejoins, 50U);
}

TEST(Simulation, RepeatsASeedExactly) {
  const OrdealReport first = run_ordeal(7);
  const OrdealReport second = run_ordeal(7);
  EXPECT_EQ(first.trace, second.trace);
  EXPECT_EQ(first.counts, second.counts);
  EXPECT_NE(first.trace, 0U);
}

}  // namespace
}  // namespace kerf::test
