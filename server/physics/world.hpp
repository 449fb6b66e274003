// The one seam in front of Box2D. Whatever finite values it is given, no assertion of Box2D's fails.
//
// world.cpp replaces Box2D's b2Timer with one that reads no clock. Any program that links this library gets
// that too, so its own b2Timer and b2World::GetProfile give zeros. docs/modes.md tells users so.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "protocol/pose.hpp"
#include "server/physics/hull.hpp"
#include "server/physics/shortcuts.hpp"
#include "server/physics/specs.hpp"

class b2Body;   // NOLINT(readability-identifier-naming): Box2D's name.
class b2World;  // NOLINT(readability-identifier-naming): Box2D's name.

namespace kerf {

struct BodyTable;
class ContactListener;
class Flight;
class JointTable;

/// Box2D stops a body exactly at a wall by looking through every contact again for each impact, which in a
/// crowd can take ten times the rest of the step. With more contacts than this, a body that would sink over
/// 3 cm into a wall is put back where it was instead. That is the wall guard.
inline constexpr std::size_t kMaxSweptContacts = 1536;

class PhysicsWorld {
 public:
  explicit PhysicsWorld(Vec2 gravity, Shortcuts shortcuts = Shortcuts::kNone);
  ~PhysicsWorld();

  /// With shortcuts, the hull of a body that is not fixed is borrowed until the body is removed.
  BodyId add(const Hull& hull, const BodySpec& spec);
  /// Wakes whatever may have leant on it.
  void remove(BodyId id);

  /// Makes these the world's joints. Call it before a step whenever a joint or one of its bodies has changed.
  void set_joints(std::span<const JointSpec> joints);
  /// In newtons, during the last step. `index` is the joint's place in the last set_joints.
  [[nodiscard]] double joint_force(std::size_t index) const;

  /// From now on, steps find what touches a sensor, and with `solids` all other touches too.
  void watch_touches(bool solids);
  // These are of the last step, in order of pair.
  [[nodiscard]] std::span<const BodyTouch> touches_begun() const;
  [[nodiscard]] std::span<const BodyPair> touches_ended() const;
  [[nodiscard]] std::span<const BodyPair> touching() const;
  /// For a restored world: what `touching` gave.
  void restore_touching(std::vector<BodyPair> pairs);

  /// See os::prefetch.
  void prefetch() const;
  /// Advances one tick. No body passes through a fixed one, however fast or thin.
  void step();

  /// Whether the body is out of Box2D now.
  [[nodiscard]] bool flies(BodyId id) const;
  /// Pairs of parts that are near each other. A step's cost goes with their number.
  [[nodiscard]] std::size_t contacts() const;
  /// Puts every flyer into Box2D for the next few steps, and finds its contacts.
  void land_all();
  /// Finds the contacts of new and flying bodies now. Otherwise they are not counted until the next step.
  void find_contacts();
  /// Walks through the body's contacts to count them.
  [[nodiscard]] std::size_t contacts_of(BodyId id) const;
  /// The sum of the square of each moving body's number of contacts. It walks through them all.
  std::size_t count_crowding();
  /// The most contacts that one moving body had at the last count.
  [[nodiscard]] std::size_t largest_crowd() const { return largest_crowd_; }
  /// If this body or a neighbour can move and has over `most` contacts, it removes this one and returns true.
  /// It goes by the last count, which it keeps up to date.
  bool remove_if_crowding(BodyId id, std::size_t most);
  /// An upper bound on the crowding that costs nothing: it ignores contacts that ended since the last count.
  [[nodiscard]] std::size_t most_crowding() const;

  /// Also takes whole turns off an angle that has grown too large for a float to follow.
  [[nodiscard]] Motion read(BodyId id);
  void set_velocity(BodyId id, const Velocity& velocity);
  void set_gravity_scale(BodyId id, double scale);
  void wake(BodyId id);
  /// Gives a driven body the velocity that takes it to `target` in the next step.
  void drive(BodyId id, const Pose& target);

 private:
  class ContactCounter;
  /// What a flyer's Box2D body is made from.
  struct Recipe {
    const Hull* hull = nullptr;
    BodySpec spec;
  };

  [[nodiscard]] b2Body& body_of(BodyId id) const;
  void make_body(BodyId id, const Hull& hull, const BodySpec& spec);
  void land(BodyId id);
  void list_memory();
  bool step_flyers();
  void note_departures();

  std::unique_ptr<ContactCounter> counter_;
  std::unique_ptr<b2World> world_;
  std::unique_ptr<BodyTable> table_;
  std::unique_ptr<ContactListener> listener_;
  std::unique_ptr<JointTable> joints_;  // Made with the first joint.
  std::unique_ptr<Flight> flight_;      // Only with shortcuts, as is the next.
  std::vector<Recipe> recipes_;         // By id.
  std::vector<BodyId> free_ids_;
  std::size_t unyielding_bodies_ = 0;  // Those that stop others, and that nothing pushes.
  std::size_t largest_crowd_ = 0;
  bool has_layers_ = false;
  bool has_joints_ = false;
  std::vector<b2Body*> walls_;         // For the wall guard.
  std::vector<ByteView> step_memory_;  // What a recent step read. Only to be prefetched.
  std::uint32_t steps_ = 0;
};

}  // namespace kerf
