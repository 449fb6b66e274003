// The one seam in front of Box2D. Whatever finite values it is given, no assertion of Box2D's fails.
//
// world.cpp replaces Box2D's b2Timer with one that reads no clock. Any program that links this library gets
// that too, so its own b2Timer and b2World::GetProfile give zeros. docs/modes.md tells users so.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "protocol/pose.hpp"
#include "server/physics/hull.hpp"

class b2Body;     // NOLINT(readability-identifier-naming): Box2D's name.
class b2Contact;  // NOLINT(readability-identifier-naming): Box2D's name.
class b2World;    // NOLINT(readability-identifier-naming): Box2D's name.

namespace kerf {

/// The state of a body, at its hull's centre.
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

/// Names a body in its world. Once the body is removed, a new one may get the same id.
enum class BodyId : std::uint32_t { kNone };

/// Box2D stops a body exactly at a wall by looking through every contact again for each impact, which in a
/// crowd can take ten times the rest of the step. With more contacts than this, a body that would sink over
/// 3 cm into a wall is put back where it was instead. That is the wall guard.
inline constexpr std::size_t kMaxSweptContacts = 1536;

class PhysicsWorld {
 public:
  explicit PhysicsWorld(Vec2 gravity);
  ~PhysicsWorld();

  BodyId add(const Hull& hull, const BodySpec& spec);
  /// Wakes whatever may have leant on it.
  void remove(BodyId id);

  /// Advances one tick. No body passes through a fixed one, however fast or thin.
  void step();

  /// Pairs of parts that are near each other. A step's cost goes with their number.
  [[nodiscard]] std::size_t contacts() const;
  /// Finds the contacts of new bodies now. Otherwise they are not counted until the next step.
  void find_contacts();
  /// Walks through the body's contacts to count them.
  [[nodiscard]] std::size_t contacts_of(BodyId id) const;
  /// The sum of the square of each moving body's number of contacts. It walks through them all.
  std::size_t count_crowding();
  /// An upper bound on the crowding that costs nothing: it ignores contacts that ended since the last count.
  [[nodiscard]] std::size_t most_crowding() const;

  /// Also takes whole turns off an angle that has grown too large for a float to follow.
  [[nodiscard]] Motion read(BodyId id);
  void set_velocity(BodyId id, const Velocity& velocity);

 private:
  class ContactCounter;

  void put_back_from(b2Body& wall);

  std::unique_ptr<ContactCounter> counter_;
  std::unique_ptr<b2World> world_;
  std::vector<b2Body*> bodies_{nullptr};  // By id, and borrowed from world_. Null for an id that is free.
  std::vector<BodyId> free_ids_;
  std::size_t fixed_bodies_ = 0;
  // For the wall guard: each moving body's pose before the step, indexed by its first fixture's user data,
  // and the fixed bodies.
  std::vector<Pose> departures_;
  std::vector<b2Body*> walls_;
  std::vector<const b2Contact*> last_contacts_;  // As the last step left them. Only to be prefetched.
};

}  // namespace kerf
