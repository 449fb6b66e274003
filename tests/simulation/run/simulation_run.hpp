// Puts the real host, protocol and bots through whatever a seed picks, and checks every invariant all along.
#pragma once

#include <array>
#include <string>
#include <string_view>

#include "protocol/units.hpp"

namespace kerf::test {

/// The rarer faults, which are counted to show that they happened.
enum class Fault : std::uint8_t {
  kStaleIndex,
  kStopOnFullDisk,
  kDeletedFiles,
  kTornSlots,
  kFailedSync,
  kClockJump,
  kCrashAfterCommand
};
inline constexpr std::array<std::string_view, 7> kFaultNames{
    "stale index", "stop on a full disk", "deleted files",        "torn slots",
    "failed sync", "clock jump",          "crash after a command"};

struct SimulationCounts {
  std::uint64_t match_ticks = 0;  // Of the matches that got a result.
  std::uint64_t results = 0;
  std::uint64_t results_seen = 0;  // By players, as stored.
  std::uint64_t replays_proved = 0;
  std::uint64_t mirrors_compared = 0;
  std::uint64_t strokes = 0;
  std::uint64_t rejoins = 0;
  std::uint64_t crashes = 0;
  std::array<std::uint64_t, kFaultNames.size()> faults{};  // By Fault.

  SimulationCounts& operator+=(const SimulationCounts& other);
  friend bool operator==(const SimulationCounts&, const SimulationCounts&) = default;
};

struct SimulationReport {
  std::string failure;  // Empty if every invariant held; else with the seed and the time.
  SimulationCounts counts;
  std::uint64_t trace = 0;  // A hash of all that happened.
};

/// Five simulated minutes. The same seed gives the same report.
[[nodiscard]] SimulationReport run_simulation(std::uint64_t seed);

}  // namespace kerf::test
