// Finds the ropes that a stroke crosses, as its player saw them.
#pragma once

#include <vector>

#include "server/aiming/aim.hpp"
#include "server/game/simulation/joint_store.hpp"

namespace kerf {

struct RopeTargets {
  std::vector<std::pair<JointId, Vec2>> crossed;  // With the point, in order of id.
  std::size_t work = 0;                           // In the units of CutResult::work.
};

[[nodiscard]] RopeTargets find_rope_targets(const TimedStroke& stroke, const Arena& arena,
                                            const FragmentStore& fragments, const JointStore& joints);

}  // namespace kerf
