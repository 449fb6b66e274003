// The one seam in front of Box2D. Whatever finite values it is given, no assertion of Box2D's fails.
#pragma once

#include <memory>

#include "kerf/protocol/pose.hpp"
#include "kerf/server/physics/hull.hpp"

class b2Body;
class b2World;

namespace kerf {

/// Of a hull's centre.
struct Motion {
  Pose pose;
  Velocity velocity;
  bool asleep = false;
};

struct BodySpec {
  Motion motion;
  double density = 1;
  double friction = 0.5;
  double bounce = 0;
  bool fixed = false;
};

/// Borrowed from its world, until it is removed.
using BodyHandle = b2Body*;

class PhysicsWorld {
 public:
  explicit PhysicsWorld(Vec2 gravity);
  ~PhysicsWorld();

  BodyHandle add(const Hull& hull, const BodySpec& spec);
  /// Wakes whatever may have leant on it.
  void remove(BodyHandle body);

  /// One tick.
  void step();

  /// Pairs of parts that are near each other. A step's cost goes with their number.
  [[nodiscard]] std::size_t contacts() const;
  /// Counts the contacts of new bodies now, which the next step would else be the first to do.
  void find_contacts();
  [[nodiscard]] static bool has_contacts(BodyHandle body);

  /// Also takes whole turns off an angle that has grown too large for a float to follow.
  [[nodiscard]] static Motion read(BodyHandle body);
  static void set_velocity(BodyHandle body, const Velocity& velocity);

 private:
  std::unique_ptr<b2World> world_;
};

}  // namespace kerf
