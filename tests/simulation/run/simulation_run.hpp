// Puts the real host, protocol and bots through whatever a seed picks, and checks every promise all along.
#pragma once

#include <string>

#include "protocol/units.hpp"

namespace kerf::test {

struct OrdealCounts {
  std::uint64_t match_ticks = 0;  // Of the matches that got a result.
  std::uint64_t results = 0;
  std::uint64_t results_seen = 0;  // By players, as stored.
  std::uint64_t replays_proved = 0;
  std::uint64_t mirrors_compared = 0;
  std::uint64_t strokes = 0;
  std::uint64_t rejoins = 0;
  std::uint64_t crashes = 0;

  OrdealCounts& operator+=(const OrdealCounts& other);
  friend bool operator==(const OrdealCounts&, const OrdealCounts&) = default;
};

struct OrdealReport {
  std::string failure;  // Empty if every promise held; else with the seed and the time.
  OrdealCounts counts;
  std::uint64_t trace = 0;  // A hash of all that happened.
};

/// Five simulated minutes. The same seed gives the same report.
[[nodiscard]] OrdealReport run_ordeal(std::uint64_t seed);

}  // namespace kerf::test
