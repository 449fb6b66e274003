// A match's ropes and joints. They are data, held by points in material frames, so they outlast cuts and
// checkpoints. The physics is given them anew whenever one of them or its bodies change.
#pragma once

#include <span>
#include <vector>

#include "server/game/simulation/fragment_store.hpp"
#include "server/game/simulation/state_hash.hpp"

namespace kerf {

struct JointEntry {
  JointId id{};
  Joint terms;  // With its length filled in, and its axis of length 1 in the frame of `b`. Its points are
                // unused.
  JointEnd a;
  JointEnd b;
  double rest_angle = 0;
  double spring_mass =
      0;  // The reduced mass of its fragments when it was made, which sets a spring's stiffness.
  Tick born = 0;
  bool is_announced = false;
  bool has_changed = true;  // Since the last report.

  [[nodiscard]] JointInfo info() const;
};

/// Which of some shapes holds a point: the first that has it on or inside it, or else the nearest.
[[nodiscard]] std::size_t holder_among(std::span<const Shape* const> shapes, Point point);

class JointStore {
 public:
  /// All are borrowed. `changes` gives the present tick.
  JointStore(const Arena& arena, FragmentStore& fragments, PhysicsWorld& world, const Changes& changes,
             Attachments& report)
      : arena_{arena}, fragments_{fragments}, world_{world}, changes_{changes}, report_{report} {}

  /// In order of id.
  [[nodiscard]] std::span<const JointEntry> entries() const { return entries_; }
  /// Null if it is gone, or if one of its fragments is.
  [[nodiscard]] const JointEntry* live(JointId id) const;
  /// Its fragments must not be forgotten yet.
  [[nodiscard]] PosedJoint posed(const JointEntry& joint) const;

  /// A null end is the world. Gives kNone at the limit on joints.
  JointId add(const Joint& terms, const FragmentEntry* a, const FragmentEntry* b);
  void remove(JointGone gone);
  void set_motor(JointId id, const Motor& motor);
  /// Moves the ends that `parent` held to its pieces. `pieces` has kNone for debris.
  void follow_cut(const FragmentEntry& parent, std::span<const Shape* const> shapes,
                  std::span<const FragmentId> pieces);

  /// Removes the joints whose fragments are gone, and marks the fragments of the others as jointed.
  void drop_orphans();
  /// Call it once every fragment has a body.
  void update_physics();
  /// After a step: removes the joints that it overloaded or tore apart, and returns them.
  [[nodiscard]] std::vector<PosedJoint> break_overloaded();
  /// Takes out of `strays` those that a joint ties to the world, or to a fragment that stays.
  void spare_tethered(std::vector<FragmentId>& strays) const;
  /// Reports the joints that are new or changed, and adds all of them to `hash`.
  void end_tick(StateHash& hash);

  [[nodiscard]] JointId next_id() const { return JointId{next_id_}; }
  void restore(std::vector<JointEntry> entries, JointId next_id);

 private:
  [[nodiscard]] bool is_held(const JointEntry& joint) const;
  [[nodiscard]] Placement placement_of(const JointEnd& end) const;
  [[nodiscard]] JointSpec spec_of(const JointEntry& joint) const;
  void wake(const JointEntry& joint);

  const Arena& arena_;
  FragmentStore& fragments_;
  PhysicsWorld& world_;
  const Changes& changes_;
  Attachments& report_;
  std::vector<JointEntry> entries_;
  std::uint32_t next_id_ = 1;
  bool is_physics_stale_ = false;
};

}  // namespace kerf
