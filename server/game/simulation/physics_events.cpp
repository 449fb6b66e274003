// Tells a mode what happened in a step of the physics.
#include "server/game/simulation/body_labels.hpp"
#include "server/game/simulation/simulation.hpp"

namespace kerf {

bool Simulation::tell_of_physics() {
  const PhysicsWorld& world = field_.world();
  const bool has_touches = !world.touches_begun().empty() || !world.touches_ended().empty();
  if (!has_touches && field_.joints().entries().empty()) return false;
  field_.read_motions();
  const std::vector<PosedJoint> broken = field_.joints().break_overloaded();
  if (finished_) return false;

  for (const PosedJoint& joint : broken) mode_->on_joint_broken(*this, joint);
  for (const BodyPair pair : world.touches_ended()) {
    // A checkpoint's pairs are not checked against the arena, so the zone may be none.
    const std::size_t zone = pair.high - body_label::kFirstZone;
    if (pair.high < body_label::kFirstZone || zone >= arena_->zones.size()) continue;
    if (const auto fragment = find(FragmentId{pair.low}))
      mode_->on_exit(*this, *fragment, arena_->zones[zone]);
  }
  for (const BodyTouch& touch : world.touches_begun()) tell_of(touch);
  return has_touches || !broken.empty();
}

void Simulation::tell_of(const BodyTouch& touch) {
  const auto [low, high] = touch.pair;
  const FragmentEntry* a = field_.store().live(FragmentId{low});
  if (a == nullptr) return;  // An earlier call removed it.
  if (high >= body_label::kFirstZone) {
    mode_->on_enter(*this, a->view(), arena_->zones[high - body_label::kFirstZone]);
    return;
  }
  if (!listening_.touches) return;
  const Touch told{touch.at, touch.normal, touch.impulse};
  if (high >= body_label::kFirstWall) {
    mode_->on_wall_touch(*this, a->view(), told);
    return;
  }
  const FragmentEntry* b = field_.store().live(FragmentId{high});
  if (b == nullptr) return;
  const bool were_just_one =
      a->info.parent != FragmentId::kNone && a->info.parent == b->info.parent && !a->announced();
  if (!were_just_one) mode_->on_touch(*this, a->view(), b->view(), told);
}

}  // namespace kerf
