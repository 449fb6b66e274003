// Hears of contacts during Box2D's step: it lets some bodies pass through each other, and finds which pairs
// have begun and ceased to touch. Only this folder's sources include it.
#pragma once

#include <span>
#include <vector>

#include <box2d/b2_world_callbacks.h>

#include "server/physics/joint_table.hpp"

namespace kerf {

class ContactListener final : public b2ContactListener {
 public:
  /// `table` is borrowed.
  explicit ContactListener(const BodyTable& table) : table_{table} {}

  const JointTable* joints = nullptr;  // Borrowed.
  bool watches_sensors = false;
  bool watches_solids = false;

  /// Bodies that pass through each other still have a contact, so the budgets see what they cost.
  [[nodiscard]] bool may_touch(b2Fixture& a, b2Fixture& b) const;

  void PreSolve(b2Contact* contact, const b2Manifold* before) override;
  void PostSolve(b2Contact* contact, const b2ContactImpulse* impulse) override;
  /// Call it after a step for which every body's departure was noted.
  void end_step(b2Contact* first_contact);

  // Each is in order of pair.
  std::vector<BodyPair> touching;
  std::vector<BodyTouch> began;
  std::vector<BodyPair> ended;

 private:
  /// Where a body met a wall within a step.
  struct Impact {
    BodyId body{};
    std::size_t order = 0;
    BodyPosture posture;
  };

  [[nodiscard]] BodyPair pair_of(b2Contact& contact) const;
  [[nodiscard]] bool was_touching(BodyPair pair) const;
  [[nodiscard]] std::vector<BodyPosture> way_of(b2Fixture& fixture) const;
  void follow_sensor(b2Contact& contact);

  const BodyTable& table_;
  std::vector<BodyPair> found_;  // In this step, with repeats.
  std::vector<Impact> impacts_;
};

}  // namespace kerf
