// Replays and checkpoints name the version of the simulation that played them, and every later build can
// still play that version. A change to how the same inputs play is a new version, and the old behaviour
// stays as a branch where the two differ. docs/matches.md lists the differences.
#pragma once

#include <cstdint>

namespace kerf {

enum class SimulationVersion : std::uint32_t {
  k1 = 1,  // Also that of a file which names none.
  k2 = 2,  // Players take turns, the hash covers unfinished strokes, and a tick reports less.
  k3 = 3,  // What a mode forbids has the outcome kRefused, and one body's contacts are limited.
  k4 = 4,  // The physics takes its shortcuts.
};

/// New matches are played with this one.
inline constexpr SimulationVersion kNewestSimulation = SimulationVersion::k4;

[[nodiscard]] constexpr bool is_known(SimulationVersion version) {
  return version >= SimulationVersion::k1 && version <= kNewestSimulation;
}

}  // namespace kerf
