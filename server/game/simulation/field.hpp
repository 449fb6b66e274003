// What happens to a match's fragments: they are spawned, split, pushed, and moved by the physics.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "server/game/simulation/joint_store.hpp"
#include "server/game/simulation/rng.hpp"
#include "server/physics/world.hpp"

namespace kerf {

/// The hull of a shape that is worth simulating; null for debris.
[[nodiscard]] std::shared_ptr<const Hull> live_hull(const Shape& shape);

/// A cut that is worked out, and not yet made.
struct Split {
  std::vector<Shape> shapes;                       // Largest first.
  std::vector<std::shared_ptr<const Hull>> hulls;  // One for each shape; null for debris.
};

class Field {
 public:
  /// The arena and the report are borrowed. Births, removals and debris are reported in `report`, whose tick
  /// is the present one.
  Field(const Arena& arena, SimulationVersion version, TickReport& report);

  /// Has the physics find touches from now on. Call it before there are fragments.
  void listen(Listening listening);

  /// Entries stay at their addresses until end_tick.
  [[nodiscard]] FragmentStore& store() { return store_; }
  [[nodiscard]] const FragmentStore& store() const { return store_; }
  [[nodiscard]] JointStore& joints() { return joints_; }
  [[nodiscard]] const JointStore& joints() const { return joints_; }
  [[nodiscard]] PhysicsWorld& world() { return world_; }
  [[nodiscard]] const PhysicsWorld& world() const { return world_; }

  /// The shape's islands get consecutive ids. False if it needs a clear position and this is not one.
  bool spawn(const Place& place, bool needs_room);
  void split(FragmentEntry& parent, Split& split, PlayerId player, Rng& rng);
  void set_velocity(FragmentEntry& entry, const Velocity& velocity);
  void set_gravity_scale(FragmentEntry& entry, double scale);
  void push(FragmentEntry& entry, Vec2 impulse, Vec2 at);
  void scatter(Vec2 at, const Bomb& bomb);
  /// Adds a checkpoint's fragment, whose `hull` is null. Call it in order of id.
  void restore(FragmentEntry entry);

  void prefetch() const;
  /// Gives new fragments their bodies, and enforces the budgets.
  void prepare_physics();
  void step_physics();
  /// Reads the bodies back early, for those who must see the step's outcome before end_tick.
  void read_motions();
  /// Reads the bodies back, reports births, and computes what the next three return, all in one pass.
  void end_tick();

  [[nodiscard]] std::span<const FragmentState> states() const;
  /// The fragments that have left the arena for good.
  [[nodiscard]] std::span<const FragmentId> strays() const { return strays_; }
  [[nodiscard]] std::uint64_t hash() const { return hash_; }

 private:
  void follow_path(FragmentEntry& entry);
  const std::shared_ptr<const Hull>& model_hull(ModelId model);
  void add(FragmentEntry entry);
  void announce(FragmentEntry& entry);

  const Arena& arena_;
  SimulationVersion version_;
  Changes& changes_;
  Attachments& attachments_;
  PhysicsWorld world_;
  FragmentStore store_;
  JointStore joints_;
  bool has_drives_ = false;
  Tick last_step_;  // The tick of the latest step of the physics.
  std::vector<Hull> walls_;
  std::vector<std::optional<std::shared_ptr<const Hull>>> model_hulls_;  // Each made when first needed.
  std::vector<FragmentEntry*> newborn_;                                  // Those that have no body yet.

  mutable std::vector<FragmentState> states_;  // Between snapshots, made only if someone asks.
  mutable bool has_states_ = false;
  std::vector<FragmentId> strays_;
  std::uint64_t hash_ = 0;
};

}  // namespace kerf
