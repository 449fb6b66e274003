// Keeps a tick's Changes within what every client can read, however much a mode or a spawner does in it.
#pragma once

#include <cstddef>

#include "protocol/changes.hpp"
#include "server/game/simulation_version.hpp"

namespace kerf {

/// Of births, of awards and of blasts, each.
inline constexpr std::size_t kMaxReportedPerTick = 2 * kMaxFragments;

/// With too many births, it leaves out the fragments that came and went uncut within the tick, which no
/// client could have drawn. What remains is bounded by the budgets on fragments and on cutting work. Awards
/// and blasts past the limit are left out too: they are only effects, and the scores still count them.
void limit_report(Changes& changes, SimulationVersion version);

}  // namespace kerf
