// soak [MATCH_HOURS [FIRST_SEED]]: seed after seed, and at least one, until so much has been played.
#include <iostream>
#include <random>
#include <vector>

#include "tests/simulation/run/simulation_run.hpp"

namespace {

double hours_in(const kerf::test::SimulationCounts& counts) {
  return static_cast<double>(counts.match_ticks) / kerf::kTicksPerSecond / 3600;
}

void print_totals(std::uint64_t first, std::uint64_t last, const kerf::test::SimulationCounts& counts) {
  std::cout << "seeds " << first << " to " << last << ": " << hours_in(counts) << " match-hours, "
            << counts.results << " results (" << counts.replays_proved << " proved by their replays), "
            << counts.strokes << " strokes, " << counts.crashes << " restarts, " << counts.rejoins
            << " rejoins\n"
            << std::flush;
}

int soak(double hours, std::uint64_t first) {
  kerf::test::SimulationCounts total;
  int failures = 0;
  for (std::uint64_t seed = first;; ++seed) {
    const kerf::test::SimulationReport report = kerf::test::run_simulation(seed);
    if (!report.failure.empty()) std::cout << "FAILED: " << report.failure << '\n' << std::flush;
    failures += report.failure.empty() ? 0 : 1;
    total += report.counts;
    const bool over = hours_in(total) >= hours || failures == 10;
    if (over || (seed - first) % 25 == 24) print_totals(first, seed, total);
    if (over) return failures == 0 ? 0 : 1;
  }
}

}  // namespace

int main(int argc, char** argv) {
  const std::vector<std::string> arguments{argv + 1, argv + argc};
  try {
    return soak(arguments.empty() ? 10 : std::stod(arguments[0]),
                arguments.size() < 2 ? std::random_device{}() : std::stoull(arguments[1]));
  } catch (const std::logic_error&) {
    std::cerr << "usage: soak [MATCH_HOURS [FIRST_SEED]]\n";
    return 2;
  }
}
