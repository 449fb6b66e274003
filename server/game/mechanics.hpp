// Joints and moving paths, as an arena or a mode asks for them. docs/mechanics.md says how they behave.
// Lengths are metres, times seconds, and angles radians anticlockwise.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "../../protocol/joints.hpp"

namespace kerf {

struct Motor {
  double speed = 0;     // Radians a second for a hinge; metres a second for a slider.
  double force = 1000;  // The most that it exerts: N·m for a hinge; N for a slider.
};

[[nodiscard]] constexpr bool has_two_points(JointKind kind) {
  return kind == JointKind::kRope || kind == JointKind::kSpring;
}

/// A rope or a joint between `a` and `b`, with its points in the world as they are when it is made. Angles
/// and travel are those of `a` relative to `b`, and start from 0.
struct Joint {
  JointKind kind = JointKind::kRope;
  std::string name;
  Vec2 a_at;
  Vec2 b_at;  // Only for a rope or a spring. The other kinds have both ends at `a_at`.
  /// Of a rope, which is never shorter than the distance between its ends; or of a spring at rest. By default
  /// it is that distance.
  std::optional<double> length;
  Vec2 axis{1, 0};              // Along which a slider moves.
  std::optional<Range> limits;  // A hinge's angle, a slider's travel, or a spring's length.
  std::optional<Motor> motor;   // For a hinge or a slider.
  double frequency = 1.5;       // At which a spring swings with the masses that it starts with, in hertz.
  double damping = 0.2;         // A spring's: 0 swings longest, and 1 just fails to overshoot.
  double break_force = 0;       // In newtons. With 0, no force breaks it.
  std::optional<bool> collide;  // Whether its two fragments do. By default, only with a rope or a spring.
  bool uncuttable = false;      // For a rope.
  Colour colour{0xc9a66b};
};

/// Moves a fragment for ever, whatever it carries. The points are where its shape's origin goes.
struct MovingPath {
  std::vector<Vec2> to;  // From where it starts, through these, and back the same way. None to stay put.
  double seconds = 4;    // For the whole way, there and back.
  bool loop = false;     // From the last point it goes straight to its start.
  bool ease = false;     // It slows down to each end, and does not turn round at full speed.
  double spin = 0;       // About the origin, in radians a second.
};

}  // namespace kerf
