// The one seam in front of Box2D. Whatever finite values it is given, no assertion of Box2D's fails.
#pragma once

#include <memory>
#include <vector>

#include "protocol/pose.hpp"
#include "server/physics/hull.hpp"

class b2Body;   // NOLINT(readability-identifier-naming): Box2D's name.
class b2World;  // NOLINT(readability-identifier-naming): Box2D's name.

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

/// Box2D stops a body exactly at a wall by looking through every contact again for each impact, which in a
/// crowd can take ten times the rest of the step. With more contacts than this, a body that would sink over
/// 3 cm into a wall is put back where it was instead.
inline constexpr std::size_t kMaxSweptContacts = 1536;

class PhysicsWorld {
 public:
  explicit PhysicsWorld(Vec2 gravity);
  ~PhysicsWorld();

  BodyHandle add(const Hull& hull, const BodySpec& spec);
  /// Wakes whatever may have leant on it.
  void remove(BodyHandle body);

  /// One tick. No body passes through a fixed one, however fast or thin.
  void step();

  /// Pairs of parts that are near each other. A step's cost goes with their number.
  [[nodiscard]] std::size_t contacts() const;
  /// Counts the contacts of new bodies now, which the next step would else be the first to do.
  void find_contacts();
  /// It walks through them.
  [[nodiscard]] static std::size_t contacts_of(BodyHandle body);
  /// The sum of the square of each moving body's number of contacts. It walks through them all.
  std::size_t count_crowding();
  /// At no cost: what that would be if no contact had ended since it was last counted.
  [[nodiscard]] std::size_t most_crowding() const;

  /// Also takes whole turns off an angle that has grown too large for a float to follow.
  [[nodiscard]] static Motion read(BodyHandle body);
  static void set_velocity(BodyHandle body, const Velocity& velocity);

 private:
  class ContactCounter;

  void put_back_from(b2Body& wall);

  std::unique_ptr<ContactCounter> counter_;
  std::unique_ptr<b2World> world_;
  std::size_t fixed_bodies_ = 0;
  // In a step without sweeps: where each moving body was, by its first fixture's user data, and the fixed
  // ones.
  std::vector<Pose> departures_;
  std::vector<BodyHandle> walls_;
};

}  // namespace kerf
