// Chooses which fragments become debris when a match is over a budget.
#pragma once

#include <vector>

#include "server/game/simulation/fragment_store.hpp"

namespace kerf {

/// Gives bodies to the fragments in `newborn`, which it empties, and evicts fragments until their number,
/// their parts and their contacts are within budget. Call it before each step of the physics.
void add_bodies_within_budgets(std::vector<FragmentEntry*>& newborn, FragmentStore& store,
                               PhysicsWorld& world, const Arena& arena, SimulationVersion version, Tick tick);

}  // namespace kerf
