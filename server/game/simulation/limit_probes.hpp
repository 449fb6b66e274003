// The part of the fingerprint that covers limits which its scene does not reach.
#pragma once

#include <cstdint>

#include "server/game/simulation_version.hpp"

namespace kerf {

/// Plays on both sides of the limits on rewinding and on swipes, of the bounds for strays, and of the wall
/// guard's depth. It hashes only outcomes and ticks, so it is the same on every platform.
[[nodiscard]] std::uint64_t probe_limits(SimulationVersion version);

}  // namespace kerf
