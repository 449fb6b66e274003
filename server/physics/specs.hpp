// What a world is told of its bodies and joints, and what it tells of them, as plain data.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>

#include "protocol/joints.hpp"
#include "protocol/placement.hpp"

namespace kerf {

/// The state of a body, at its hull's centre.
struct Motion {
  Pose pose;
  Velocity velocity;
  bool asleep = false;
};

struct BodySpec {
  static constexpr std::uint8_t kEveryLayer = 16;  // A body on it cannot be passed.

  Motion motion;
  double density = 1;
  double friction = 0.5;
  double bounce = 0;
  bool fixed = false;
  bool driven = false;  // Only PhysicsWorld::drive moves it. It cannot be fixed as well.
  bool sensor = false;
  double gravity_scale = 1;
  double damping = 0;
  double spin_damping = 0;
  std::uint8_t layer = 0;
  std::uint16_t passes = 0;  // The bits of the layers that it does not collide with.
  std::uint32_t label = 0;   // The caller's name for it in touches. No two bodies share one.
};

/// Names a body in its world. Once the body is removed, a new one may get the same id.
enum class BodyId : std::uint32_t { kNone };

/// Angles and travel are those of `a` relative to `b`.
struct JointSpec {
  JointId id{};
  JointKind kind{};
  BodyId a{};  // kNone for the world.
  BodyId b{};
  Vec2 a_arm;  // From the body's centre, in its own frame; or the point in the world.
  Vec2 b_arm;
  double length = 0;
  Vec2 axis;              // A slider's, of length 1, in the frame of `b`.
  double rest_angle = 0;  // Whole turns make no difference.
  std::optional<Range> limits;
  double motor_speed = 0;
  double motor_force = 0;  // 0 for no motor.
  double stiffness = 0;    // A spring's, in N/m,
  double damping = 0;      // and in N·s/m.
  bool collide = false;

  friend bool operator==(const JointSpec&, const JointSpec&) = default;
};

/// The labels of two bodies, the lower first.
struct BodyPair {
  std::uint32_t low = 0;
  std::uint32_t high = 0;

  friend auto operator<=>(BodyPair, BodyPair) = default;
};

struct BodyTouch {
  BodyPair pair;
  Vec2 at;
  Vec2 normal;         // From `low` to `high`. Zero with a sensor.
  double impulse = 0;  // N·s, over all their parts. Zero with a sensor.
};

}  // namespace kerf
