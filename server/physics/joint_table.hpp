// A world's Box2D joints, and the masses that keep them stiff. Only this folder's sources include it.
#pragma once

#include <span>
#include <utility>
#include <vector>

#include "server/physics/bodies.hpp"

class b2Joint;  // NOLINT(readability-identifier-naming): Box2D's name.

namespace kerf {

class JointTable {
 public:
  /// Both are borrowed.
  JointTable(b2World& world, const BodyTable& table);

  /// Makes these the joints. One that has not changed keeps its Box2D joint, and so its warm start.
  void set(std::span<const JointSpec> specs);
  /// Call it before a body is destroyed, which destroys its Box2D joints too.
  void forget(BodyId body);
  /// Call it when whole turns have been taken off a body's angle.
  void remake(BodyId body);

  /// Call it before each step.
  void prepare_step();

  /// In newtons, during the last step.
  [[nodiscard]] double force_of(std::size_t index) const;
  /// Whether a joint keeps these two from colliding.
  [[nodiscard]] bool excuses(BodyId a, BodyId b) const;
  [[nodiscard]] bool excuses_any() const { return !excused_.empty(); }

 private:
  struct Slot {
    JointSpec spec;
    b2Joint* joint = nullptr;  // Null if neither end is free.
    bool is_slack = false;     // A rope that cannot go taut in the next step.
  };

  [[nodiscard]] b2Joint* make(const JointSpec& spec);
  void destroy(Slot& slot);
  void balance_masses();
  void set_mass(BodyId id, float mass, float inertia);

  b2World& world_;
  const BodyTable& table_;
  b2Body* ground_;
  std::vector<Slot> slots_;
  std::vector<std::pair<BodyId, BodyId>> excused_;  // Sorted.
  std::vector<BodyId> balanced_;                    // Those whose mass may not be their true one.
};

}  // namespace kerf
