// The part of the fingerprint that covers what version 3 added.
#pragma once

#include <cstdint>

#include "server/game/simulation_version.hpp"

namespace kerf {

/// Plays a small scene with each kind of joint, a circle, a sensor and a lift, and hashes what its mode
/// hears.
[[nodiscard]] std::uint64_t run_mechanics_scene(SimulationVersion version);

}  // namespace kerf
