// A match's fragments: their bodies, their recent past, the budgets on them and the ledger of their area.
#pragma once

#include <limits>
#include <memory>
#include <optional>
#include <vector>

#include "server/game/match.hpp"
#include "server/game/mode.hpp"
#include "server/game/simulation/chance.hpp"
#include "server/physics/world.hpp"

namespace kerf {

/// Where a fragment can have been lately, in the wire's steps, for those who would rather not read its track.
struct Trail {
  Point at;  // At `tick`, its newest sample.
  Tick tick = 0;
  std::int32_t stride = 0;  // The furthest that it has ever gone in one tick, along either axis.
};

/// A live fragment, or one that was cut so lately that a stroke may still be aimed at it.
struct FieldEntry {
  static constexpr Tick kNever = std::numeric_limits<Tick>::max();

  Motion motion;
  BodyHandle body = nullptr;   // Made just before the physics, so that short lives cost Box2D nothing.
  std::uint64_t identity = 0;  // A hash of what never changes.
  double radius = 0;           // The hull's, which is asked for too often to be looked up.
  Tick born = 0;
  Tick died = kNever;
  PlayerId owner{};
  std::uint32_t piece_count = 0;
  std::optional<Trail> trail;  // From the end of the tick of its birth, as is `track`.
  FragmentInfo info;
  std::shared_ptr<const Hull> hull;
  PlayerId cut_by{};
  std::uint32_t first_piece = 0;  // Its pieces have consecutive ids.
  std::optional<PoseTrack> track;
  std::vector<Point> anchors;

  [[nodiscard]] bool announced() const { return trail.has_value(); }
  [[nodiscard]] bool alive() const { return died == kNever; }
  [[nodiscard]] Fragment view() const {
    return {info, motion.pose, motion.velocity, hull->area, owner, born};
  }
};

/// The hull of a shape that is worth simulating; null for debris.
[[nodiscard]] std::shared_ptr<const Hull> live_hull(const Shape& shape);

/// A cut that is worked out, and not yet made.
struct Split {
  std::vector<Shape> shapes;                       // Largest first.
  std::vector<std::shared_ptr<const Hull>> hulls;  // One for each shape; null for debris.
};

/// Entries stay where they are until end_tick.
class Field {
 public:
  /// Both are borrowed. Births, deaths and debris go into `news`, whose tick is the field's time.
  Field(const Arena& arena, Changes& news);

  /// In order of id.
  [[nodiscard]] std::span<const std::unique_ptr<FieldEntry>> entries() const { return entries_; }
  /// Alive or not. Null if it is forgotten.
  [[nodiscard]] FieldEntry* entry(FragmentId id) const;
  /// Null unless it is alive.
  [[nodiscard]] FieldEntry* live(FragmentId id) const;
  [[nodiscard]] FragmentId next_id() const { return FragmentId{next_id_}; }

  /// Its islands get consecutive ids. False if it needs room and has none.
  bool spawn(const Spawn& spawn, std::span<const Point> anchors = {});
  void split(FieldEntry& parent, Split& split, PlayerId player, Rng& rng);
  void remove(FieldEntry& entry, GoneReason reason);
  static void set_velocity(FieldEntry& entry, const Velocity& velocity);
  void scatter(Vec2 at, const Bomb& bomb);
  std::span<const FragmentId> touching(const Ring& convex);

  /// Keeps to the budgets, and gives new fragments their bodies.
  void prepare_physics();
  void step_physics() { world_.step(); }
  /// The one pass over all bodies that ends a tick. What follows is as of the last such pass.
  void end_tick();

  [[nodiscard]] std::span<const FragmentState> states() const;
  /// Those that have left the arena for good.
  [[nodiscard]] std::span<const FragmentId> strays() const { return strays_; }
  [[nodiscard]] std::uint64_t hash() const { return hash_; }
  [[nodiscard]] Ledger ledger() const;

  /// For a checkpoint: entries in order of id, with `hull` left null, and then the totals.
  void restore_entry(FieldEntry entry);
  void restore_totals(FragmentId next_id, const Ledger& ledger);

 private:
  const std::shared_ptr<const Hull>& model_hull(ModelId model);
  FieldEntry& add(FieldEntry entry);
  void report_debris(Vec2 at, Colour colour, double area);
  [[nodiscard]] bool has_room(const Hull& hull, const Pose& pose) const;
  [[nodiscard]] std::vector<FieldEntry*> in_order_of_eviction() const;
  void keep_to_counts();
  /// Returns whether they were enough to break the budget on contacts.
  bool give_bodies();
  [[nodiscard]] std::size_t excess_crowding();
  void keep_to_crowding();
  void keep_to_contacts();
  [[nodiscard]] bool has_strayed(const FieldEntry& entry) const;
  void announce(FieldEntry& entry);
  void sample(FieldEntry& entry);

  const Arena& arena_;
  Changes& news_;
  PhysicsWorld world_;
  std::vector<Hull> walls_;
  std::vector<std::optional<std::shared_ptr<const Hull>>> model_hulls_;  // Each made when first needed.

  std::vector<std::unique_ptr<FieldEntry>> entries_;
  std::vector<FieldEntry*> newborn_;
  std::uint32_t next_id_ = 1;
  std::size_t live_count_ = 0;
  std::size_t live_parts_ = 0;
  Ledger ledger_;  // But for `live`, which is summed when asked for.

  mutable std::vector<FragmentState> states_;  // Between frames, made only if someone asks.
  mutable bool has_states_ = false;
  std::vector<FragmentId> strays_;
  std::uint64_t hash_ = 0;
  std::vector<FragmentId> touching_;
};

}  // namespace kerf
