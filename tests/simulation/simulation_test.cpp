#include <gtest/gtest.h>

#include "tests/simulation/run/simulation_run.hpp"

namespace kerf::test {
namespace {

TEST(Simulation, KeepsEveryInvariantThroughFixedSeeds) {
  SimulationCounts total;
  for (std::uint64_t seed = 1; seed <= 6; ++seed) {
    const SimulationReport report = run_simulation(seed);
    EXPECT_EQ(report.failure, "");
    total += report.counts;
  }
  // It must have had something to check.
  EXPECT_GT(total.results_seen, 100U);
  EXPECT_GT(total.replays_proved, 100U);
  EXPECT_GT(total.mirrors_compared, 1000U);
  EXPECT_GT(total.crashes, 10U);
  EXPECT_GT(total.rejoins, 50U);
  for (std::size_t i = 0; i < kFaultNames.size(); ++i) EXPECT_GT(total.faults.at(i), 0U) << kFaultNames.at(i);
}

TEST(Simulation, RepeatsASeedExactly) {
  const SimulationReport first = run_simulation(7);
  const SimulationReport second = run_simulation(7);
  EXPECT_EQ(first.failure, "");
  EXPECT_EQ(second.failure, "");
  EXPECT_EQ(first.trace, second.trace);
  EXPECT_EQ(first.counts, second.counts);
  EXPECT_NE(first.trace, 0U);
}

}  // namespace
}  // namespace kerf::test
