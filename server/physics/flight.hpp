// Bodies that fly alone. Box2D spends most of a sparse world's step on keeping track of bodies that touch
// nothing, so those are kept out of it, and moved here by its own formula. A body is back in Box2D before any
// step in which it could touch something. Only this folder's sources include it.
#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <box2d/b2_collision.h>

#include "server/physics/bodies.hpp"
#include "server/physics/hull.hpp"
#include "server/physics/shortcuts.hpp"

namespace kerf {

/// A body's motion in Box2D's own floats.
struct FlightState {
  BodyPosture posture;
  b2Vec2 velocity{0, 0};
  float spin = 0;
};

class Flight {
 public:
  /// `table` is borrowed. A body flies while the table has no Box2D body for it.
  Flight(const BodyTable& table, b2Vec2 gravity) : table_{table}, gravity_{gravity} {}

  /// Call it once the table has the body's facts, and its Box2D body unless it may_fly.
  void add(BodyId id, const Hull& hull, const BodySpec& spec);
  void remove(BodyId id);
  [[nodiscard]] static bool may_fly(const BodySpec& spec) {
    return !spec.fixed && !spec.driven && !spec.sensor && !spec.motion.asleep;
  }

  /// Out of date while the body is in Box2D.
  [[nodiscard]] FlightState& state_of(BodyId id) { return bodies_[raw(id)].state; }
  void set_gravity_scale(BodyId id, float scale);
  /// Keeps the bodies that these hold in Box2D, and no others.
  void set_joints(std::span<const JointSpec> joints);
  /// Keeps a body in Box2D for the next few steps.
  void hold(BodyId id) { bodies_[raw(id)].next_look = steps_ + shortcut::kLongestWait; }
  [[nodiscard]] std::vector<BodyId> flyers() const;

  void prefetch() const;

  /// What the next step needs.
  struct Plan {
    std::vector<BodyId> landing;     // Flyers that must be in Box2D.
    std::vector<BodyId> taking_off;  // Bodies that need not be.
    bool nears_wall_fast = false;    // Something could go deep into an unyielding body within it.
  };
  /// With `hears_touches`, two bodies that touch are in Box2D even if they part without a push.
  const Plan& plan(bool hears_touches);
  /// Moves the flyers by one step. Call it once the plan has been carried out.
  void advance();

 private:
  enum class Kind : std::uint8_t { kSolid, kSensor, kDriven, kWall, kZone };

  struct Body {
    FlightState state;
    b2Vec2 fall{0, 0};  // What gravity adds to its velocity in a step.
    float drag = 1;     // What damping leaves of its velocity, and of its spin.
    float spin_drag = 1;
    float radius = 0;
    std::uint32_t parts = 0;
    std::uint32_t born = 0;       // The first step that it was in the world for.
    std::uint32_t landed = 0;     // The last step that it flew in, or that it was added before.
    std::uint32_t next_look = 0;  // While it is in Box2D, the step at which it may next take off.
    Kind kind{};
    bool is_jointed = false;
    bool fills_its_box = false;  // It is a wall, and an upright rectangle.
    BodyId last_neighbour{};     // And the direction that told it from this body, in its frame.
    b2Vec2 last_axis{0, 0};
    // A solid lies within `skin` of the convex hull of these points. For a wall or a zone, they are the low
    // and the high corner of its box.
    float skin = 0;
    std::vector<b2Vec2> outline{};
  };
  class Planner;

  /// With the gravity and damping of its next step.
  [[nodiscard]] static FlightState accelerated(const Body& body);

  const BodyTable& table_;
  b2Vec2 gravity_;
  std::uint32_t steps_ = 0;
  std::vector<BodyId> ids_;   // Of all bodies.
  std::vector<Body> bodies_;  // By id.
  Plan plan_;
};

}  // namespace kerf
