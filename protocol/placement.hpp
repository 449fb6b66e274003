// Where a fragment is in the world, and how it moves.
//
// A fragment's shape keeps the coordinates of its first ancestor for life: its material frame. Only its pose
// changes, so a shape never drifts, and a sprite lines up on every piece.
#pragma once

#include <cmath>

#include "units.hpp"

namespace kerf {

/// Where a fragment's centre is in the world, and how far it has turned, anticlockwise, in radians.
struct Pose {
  Vec2 position;
  double angle = 0;

  friend bool operator==(const Pose&, const Pose&) = default;
};

struct Velocity {
  Vec2 linear;      // Of the centre.
  double spin = 0;  // Radians a second.

  friend bool operator==(const Velocity&, const Velocity&) = default;
};

/// Takes points between a fragment's material frame and the world.
class Placement {
 public:
  /// `centre` is the point of the material frame whose position the pose gives.
  Placement(const Pose& pose, Point centre)
      : position_{pose.position},
        centre_{to_metres(centre)},
        cos_{std::cos(pose.angle)},
        sin_{std::sin(pose.angle)} {}

  [[nodiscard]] Vec2 to_world(Vec2 material) const {
    const Vec2 d = material - centre_;
    return {position_.x + cos_ * d.x - sin_ * d.y, position_.y + sin_ * d.x + cos_ * d.y};
  }
  [[nodiscard]] Vec2 to_material(Vec2 world) const {
    const Vec2 d = world - position_;
    return {centre_.x + cos_ * d.x + sin_ * d.y, centre_.y - sin_ * d.x + cos_ * d.y};
  }

 private:
  Vec2 position_;
  Vec2 centre_;
  double cos_;
  double sin_;
};

}  // namespace kerf
