#include "server/game/simulation/field.hpp"

#include <algorithm>
#include <array>
#include <tuple>
#include <utility>

#include "server/game/allowed.hpp"
#include "server/game/arena_views.hpp"
#include "server/game/simulation/budgets.hpp"
#include "server/game/simulation/paths.hpp"
#include "server/geometry/measure.hpp"

namespace kerf {
namespace {

// A player sees the past, so a fragment may be this far out of view before it is given up.
constexpr double kStrayMargin = 2;
constexpr double kWorldReach = 250;

constexpr std::size_t squared(std::size_t count) { return count * count; }

/// What a spin adds to the velocity at the end of `arm`.
Vec2 swing(double spin, Vec2 arm) { return {-spin * arm.y, spin * arm.x}; }

/// A bright one of any hue.
Colour fresh_colour(Rng& rng) {
  constexpr std::uint32_t kLow = 0x50;
  constexpr std::uint32_t kHigh = 0xf0;
  const std::uint64_t bits = rng.bits();
  const auto between = static_cast<std::uint32_t>(kLow + (bits >> 32) % (kHigh - kLow));
  std::array<std::uint32_t, 3> channels{kHigh, between, kLow};
  if ((bits & 1) != 0) std::swap(channels[1], channels[2]);
  std::ranges::rotate(channels, channels.begin() + static_cast<std::ptrdiff_t>((bits >> 1) % 3));
  return Colour{channels[0] << 16 | channels[1] << 8 | channels[2]};
}

std::vector<Point> anchors_in(const Shape& shape, std::span<const Point> anchors) {
  std::vector<Point> held;
  for (const Point anchor : anchors) {
    if (locate(shape, anchor) != Whereabouts::kOutside) held.push_back(anchor);
  }
  return held;
}

ConvexPart in_world(ConvexPart part, const Placement& placement) {
  for (std::size_t i = 0; i < part.size; ++i) {
    part.vertices[i] = nearest_on_grid(placement.to_world(to_metres(part.vertices[i])));
  }
  return part;
}

bool part_hits(const ConvexPart& part, std::span<const Point> convex, Rect bounds) {
  return rects_hit(bounds_of(part.points()), bounds) && polygons_hit(part.points(), convex);
}

bool entry_hits(const FieldEntry& entry, std::span<const Point> convex, Rect bounds) {
  if (!rects_hit(rect_about(entry.motion.pose.position, entry.radius), bounds)) return false;
  const Placement placement{entry.motion.pose, entry.info.centre};
  return std::ranges::any_of(entry.hull->parts, [&](const ConvexPart& part) {
    return part_hits(in_world(part, placement), convex, bounds);
  });
}

/// Pieces are pushed straight away from their parent's centre, each in proportion to how far it is, which
/// adds no momentum of either kind. This is the speed for each metre.
double push_rate(const Split& split, Point centre, double cut_push) {
  double spread = budget::kMinThickness;
  const Hull* largest = nullptr;
  for (const auto& hull : split.hulls) {
    if (!hull) continue;
    if (largest == nullptr) largest = hull.get();
    const Vec2 at = to_metres(hull->centre);
    spread = std::max({spread, length(at - to_metres(largest->centre)), length(at - to_metres(centre))});
  }
  return cut_push / spread;
}

std::uint64_t identity_of(const FieldEntry& entry) {
  const FragmentInfo& info = entry.info;
  StateHash hash;
  hash.add(raw(info.id), raw(info.parent));
  hash.add(raw(info.model), raw(info.colour));
  hash.add(info.tag, entry.born);
  for (const Ring& ring : *info.shape) {
    hash.add(ring.size());
    for (const Point vertex : ring) hash.add_point(vertex);
  }
  for (const Point anchor : entry.anchors) hash.add_point(anchor);
  return hash.value();
}

FragmentState state_of(const FieldEntry& entry) {
  return {&entry.info, to_wire(entry.motion.pose, entry.motion.asleep), to_wire(entry.motion.velocity)};
}

std::uint64_t hash_of(const FieldEntry& entry) {
  const Motion& motion = entry.motion;
  StateHash hash;
  hash.add(entry.identity);
  hash.add(raw(entry.owner), motion.asleep ? 1 : 0);
  for (const double value : {motion.pose.position.x, motion.pose.position.y, motion.pose.angle,
                             motion.velocity.linear.x, motion.velocity.linear.y, motion.velocity.spin}) {
    hash.add_real(value);
  }
  return hash.value();
}

}  // namespace

std::shared_ptr<const Hull> live_hull(const Shape& shape) {
  const double area = area_of(shape);
  if (area < budget::kMinArea || 2 * area < budget::kMinThickness * perimeter_of(shape)) return nullptr;
  Hull hull = hull_of(shape);
  return hull.parts.empty() ? nullptr : std::make_shared<const Hull>(std::move(hull));
}

Field::Field(const Arena& arena, Changes& news)
    : arena_{arena}, news_{news}, world_{arena.gravity}, model_hulls_(arena.shapes.size()) {
  for (const Wall& wall : walls_of(arena)) {
    const Hull& hull = walls_.emplace_back(hull_of(wall.shape));
    world_.add(hull, {.motion = {.pose = {to_metres(hull.centre)}},
                      .friction = wall.friction,
                      .bounce = wall.bounce,
                      .fixed = true});
  }
}

FieldEntry* Field::entry(FragmentId id) const {
  const auto found = std::ranges::lower_bound(entries_, id, {}, [](const auto& e) { return e->info.id; });
  return found != entries_.end() && (*found)->info.id == id ? found->get() : nullptr;
}

FieldEntry* Field::live(FragmentId id) const {
  FieldEntry* found = entry(id);
  return found != nullptr && found->alive() ? found : nullptr;
}

const std::shared_ptr<const Hull>& Field::model_hull(ModelId model) {
  auto& hull = model_hulls_[raw(model)];
  if (!hull) hull = live_hull(*arena_.shapes[raw(model)].shape);
  return *hull;
}

FieldEntry& Field::add(FieldEntry entry) {
  const ArenaShape& model = arena_.shapes[raw(entry.info.model)];
  entry.info.centre = entry.hull->centre;
  entry.radius = entry.hull->radius;
  entry.info.anchored = !entry.anchors.empty();
  entry.info.uncuttable = model.material.uncuttable;
  entry.info.bomb = model.bomb.has_value();
  if (entry.info.anchored) entry.motion.velocity = {};
  ++live_count_;
  live_parts_ += entry.hull->parts.size();
  newborn_.push_back(entries_.emplace_back(std::make_unique<FieldEntry>(std::move(entry))).get());
  return *newborn_.back();
}

bool Field::spawn(const Spawn& spawn, std::span<const Point> anchors) {
  const Placement placement{{spawn.at, spawn.angle}, {}};
  const auto pose_of = [&](const Hull& hull) {
    return Pose{placement.to_world(to_metres(hull.centre)), spawn.angle};
  };
  const std::size_t first = raw(spawn.shape);
  const std::size_t end = first + islands_of(arena_, spawn.shape).size();

  double area = 0;
  Vec2 middle;
  for (std::size_t model = first; model < end; ++model) {
    const auto& hull = model_hull(static_cast<ModelId>(model));
    if (!hull) continue;  // A speck of a sprite.
    if (spawn.needs_room && !has_room(*hull, pose_of(*hull))) return false;
    area += hull->area;
    middle = middle + (pose_of(*hull).position - middle) * (hull->area / area);
  }
  for (std::size_t model = first; model < end; ++model) {
    const auto& hull = model_hull(static_cast<ModelId>(model));
    if (!hull) continue;
    const ArenaShape& shape = arena_.shapes[model];
    const Pose pose = pose_of(*hull);
    const Vec2 linear = spawn.velocity.linear + swing(spawn.velocity.spin, pose.position - middle);
    add({.motion = {pose, {linear, spawn.velocity.spin}},
         .born = news_.tick,
         .info = {.id = FragmentId{next_id_++},
                  .model = static_cast<ModelId>(model),
                  .colour = shape.colour,
                  .shape = shape.shape},
         .hull = hull,
         .anchors = anchors_in(*shape.shape, anchors)});
  }
  ledger_.spawned += area;
  return area > 0;
}

void Field::split(FieldEntry& parent, Split& split, PlayerId player, Rng& rng) {
  const Motion& whole = parent.motion;
  const Placement placement{whole.pose, parent.info.centre};
  const double push = push_rate(split, parent.info.centre, arena_.cut_push);
  parent.first_piece = next_id_;
  for (std::size_t i = 0; i < split.shapes.size(); ++i) {
    Shape& shape = split.shapes[i];
    const Colour colour = i == 0 || arena_.keep_colour ? parent.info.colour : fresh_colour(rng);
    ledger_.rounding += perimeter_of(shape) / kGridPerMetre;
    if (!split.hulls[i]) {
      report_debris(placement.to_world(to_metres(shape[0][0])), colour, area_of(shape));
      continue;
    }
    const Vec2 position = placement.to_world(to_metres(split.hulls[i]->centre));
    const Vec2 arm = position - whole.pose.position;
    const Vec2 linear = whole.velocity.linear + swing(whole.velocity.spin, arm) + arm * push;
    std::vector<Point> anchors = anchors_in(shape, parent.anchors);
    add({.motion = {{position, whole.pose.angle}, {linear, whole.velocity.spin}},
         .born = news_.tick,
         .owner = parent.owner,
         .info = {.id = FragmentId{next_id_++},
                  .parent = parent.info.id,
                  .model = parent.info.model,
                  .colour = colour,
                  .tag = parent.info.tag,
                  .shape = std::make_shared<const Shape>(std::move(shape))},
         .hull = split.hulls[i],
         .cut_by = player,
         .anchors = std::move(anchors)});
  }
  parent.piece_count = next_id_ - parent.first_piece;
  remove(parent, GoneReason::kCut);
}

void Field::report_debris(Vec2 at, Colour colour, double area) {
  constexpr double kMaxSquareMillimetres = std::numeric_limits<std::uint32_t>::max();
  ledger_.debris += area;
  if (news_.debris.size() >= budget::kDebrisNews) return;
  news_.debris.push_back(
      {nearest_on_grid(at), colour, static_cast<std::uint32_t>(std::min(area * 1e6, kMaxSquareMillimetres))});
}

void Field::remove(FieldEntry& entry, GoneReason reason) {
  if (entry.body != nullptr) world_.remove(entry.body);
  entry.body = nullptr;
  entry.died = news_.tick;
  --live_count_;
  live_parts_ -= entry.hull->parts.size();
  news_.gone.push_back({entry.info.id, reason});
  if (reason == GoneReason::kDebris) {
    ledger_.debris += entry.hull->area;
  } else if (reason != GoneReason::kCut) {
    ledger_.removed += entry.hull->area;
  }
}

void Field::set_velocity(FieldEntry& entry, const Velocity& velocity) {
  if (entry.info.anchored) return;
  const auto held = [](double value, Range range) {
    return std::isnan(value) ? 0 : std::clamp(value, range.low, range.high);
  };
  entry.motion.velocity = {
      {held(velocity.linear.x, allowed::kVelocity), held(velocity.linear.y, allowed::kVelocity)},
      held(velocity.spin, allowed::kSpin)};
  if (entry.body != nullptr) PhysicsWorld::set_velocity(entry.body, entry.motion.velocity);
}

void Field::scatter(Vec2 at, const Bomb& bomb) {
  const auto circle = [](Vec2 centre, double radius) {
    return Circle{nearest_on_grid(centre), static_cast<std::int32_t>(radius * kGridPerMetre)};
  };
  const Circle reach = circle(at, bomb.radius);
  for (const auto& entry : entries_) {
    const Motion& motion = entry->motion;
    if (!entry->alive() || !circles_hit(reach, circle(motion.pose.position, entry->radius))) continue;
    const Vec2 away = motion.pose.position - at;
    const double distance = length(away);
    const Vec2 direction = distance > 0 ? away * (1 / distance) : Vec2{0, 1};
    const double nearness = 1 - std::clamp((distance - entry->radius) / bomb.radius, 0.0, 1.0);
    set_velocity(*entry,
                 {motion.velocity.linear + direction * (bomb.speed * nearness), motion.velocity.spin});
  }
}

std::span<const FragmentId> Field::touching(const Ring& convex) {
  touching_.clear();
  if (convex.empty()) return touching_;
  const Rect bounds = bounds_of(convex);
  for (const auto& entry : entries_) {
    if (entry->alive() && !entry->info.anchored && entry_hits(*entry, convex, bounds)) {
      touching_.push_back(entry->info.id);
    }
  }
  return touching_;
}

bool Field::has_room(const Hull& hull, const Pose& pose) const {
  std::array<ConvexPart, kMaxShapeParts> storage;
  const std::span parts{storage.data(), hull.parts.size()};
  const Placement placement{pose, hull.centre};
  std::ranges::transform(hull.parts, parts.begin(),
                         [&](const ConvexPart& part) { return in_world(part, placement); });
  const Rect reach = rect_about(pose.position, hull.radius);
  const auto is_hit_by = [&](const ConvexPart& other) {
    const Rect bounds = bounds_of(other.points());
    return rects_hit(bounds, reach) && std::ranges::any_of(parts, [&](const ConvexPart& part) {
             return part_hits(part, other.points(), bounds);
           });
  };
  const auto is_in_the_way = [&](const std::unique_ptr<FieldEntry>& entry) {
    const Pose& other = entry->motion.pose;
    if (!entry->alive() || !rects_hit(rect_about(other.position, entry->radius), reach)) return false;
    const Placement there{other, entry->info.centre};
    return std::ranges::any_of(entry->hull->parts,
                               [&](const ConvexPart& part) { return is_hit_by(in_world(part, there)); });
  };
  return std::ranges::none_of(entries_, is_in_the_way) && std::ranges::none_of(walls_, [&](const Hull& wall) {
           return rects_hit(wall.bounds, reach) && std::ranges::any_of(wall.parts, is_hit_by);
         });
}

// Anchored fragments come last, and go only if they alone are over a budget.
std::vector<FieldEntry*> Field::in_order_of_eviction() const {
  using Key = std::tuple<bool, bool, double, FragmentId>;
  std::vector<std::pair<Key, FieldEntry*>> keyed;
  keyed.reserve(live_count_);
  for (const auto& entry : entries_) {
    if (!entry->alive()) continue;
    const bool young = news_.tick - entry->born <= budget::kYouth;
    keyed.emplace_back(Key{entry->info.anchored, young, entry->hull->area, entry->info.id}, entry.get());
  }
  std::ranges::sort(keyed, {}, &std::pair<Key, FieldEntry*>::first);
  std::vector<FieldEntry*> order(keyed.size());
  std::ranges::transform(keyed, order.begin(), &std::pair<Key, FieldEntry*>::second);
  return order;
}

void Field::keep_to_counts() {
  const auto over = [this] { return live_count_ > arena_.limits.fragments || live_parts_ > budget::kParts; };
  if (!over()) return;
  for (FieldEntry* entry : in_order_of_eviction()) {
    remove(*entry, GoneReason::kDebris);
    if (!over()) return;
  }
}

bool Field::give_bodies() {
  std::erase_if(newborn_, [](const FieldEntry* entry) { return !entry->alive(); });
  std::size_t new_parts = 0;
  for (const FieldEntry* entry : newborn_) new_parts += entry->hull->parts.size();
  const bool may_flood = world_.contacts() + new_parts * live_parts_ > budget::kContactsAtBirth;
  if (may_flood) {
    std::ranges::sort(newborn_, {}, [](const FieldEntry* entry) {
      return std::tuple{!entry->info.anchored, -entry->hull->area, entry->info.id};
    });
  }
  std::size_t new_crowding = 0;
  for (FieldEntry* entry : newborn_) {
    const std::size_t contacts = world_.contacts();
    const bool is_flooded = contacts > budget::kContactsAtBirth || new_crowding > budget::kCrowding / 2;
    if (may_flood && is_flooded && !entry->info.anchored) {
      remove(*entry, GoneReason::kDebris);
      continue;
    }
    const Material& material = arena_.shapes[raw(entry->info.model)].material;
    entry->body = world_.add(*entry->hull, {entry->motion, material.density, material.friction,
                                            material.bounce, entry->info.anchored});
    if (may_flood) world_.find_contacts();
    new_crowding += squared(world_.contacts() - contacts);
  }
  newborn_.clear();
  return may_flood;
}

void Field::keep_to_contacts() {
  if (world_.contacts() <= budget::kContacts) return;
  for (FieldEntry* entry : in_order_of_eviction()) {
    if (PhysicsWorld::contacts_of(entry->body) > 0) remove(*entry, GoneReason::kDebris);
    if (world_.contacts() <= budget::kContacts) return;
  }
}

std::size_t Field::excess_crowding() {
  if (std::min(2 * squared(world_.contacts()), world_.most_crowding()) <= budget::kCrowding) return 0;
  const std::size_t crowding = world_.count_crowding();
  return crowding - std::min(crowding, budget::kCrowding);
}

void Field::keep_to_crowding() {
  std::size_t excess = excess_crowding();
  if (excess == 0) return;
  for (FieldEntry* entry : in_order_of_eviction()) {
    const std::size_t contacts = PhysicsWorld::contacts_of(entry->body);
    if (contacts <= budget::kCrowd) continue;
    remove(*entry, GoneReason::kDebris);
    // Its own square goes, and twice that among neighbours like it. Count again when that could be enough.
    excess -= std::min(excess, 3 * squared(contacts));
    if (excess == 0) excess = excess_crowding();
    if (excess == 0) return;
  }
}

void Field::prepare_physics() {
  keep_to_counts();
  const bool may_have_flooded = give_bodies();
  if (may_have_flooded || news_.tick % budget::kTicksPerCrowdCount == 0) keep_to_crowding();
  keep_to_contacts();
}

bool Field::has_strayed(const FieldEntry& entry) const {
  const Vec2 at = entry.motion.pose.position;
  const Vec2 heading = entry.motion.velocity.linear;
  const double margin = entry.radius + kStrayMargin;
  const auto leaves = [margin](double off_middle, double half_size, double speed, double gravity) {
    return std::abs(off_middle) > half_size + margin && off_middle * speed > 0 && off_middle * gravity >= 0;
  };
  const Vec2 half = arena_.size * 0.5;
  return leaves(at.x, half.x, heading.x, arena_.gravity.x) ||
         leaves(at.y - half.y, half.y, heading.y, arena_.gravity.y) ||
         (std::max(std::abs(at.x), std::abs(at.y)) > kWorldReach && !entry.info.anchored);
}

void Field::announce(FieldEntry& entry) {
  const auto [info, pose, velocity] = state_of(entry);
  entry.identity = identity_of(entry);
  entry.track.emplace(news_.tick, pose, velocity);
  entry.trail = {{pose.x, pose.y}, news_.tick, std::max(std::abs(velocity.x), std::abs(velocity.y))};
  news_.born.push_back({*info, entry.cut_by, pose, velocity});
}

void Field::sample(FieldEntry& entry) {
  const WirePose pose = to_wire(entry.motion.pose, entry.motion.asleep);
  FragmentState& state = states_.emplace_back();
  state.info = &entry.info;
  state.pose = pose;
  state.velocity = to_wire(entry.motion.velocity);
  Trail& trail = *entry.trail;
  if (trail.tick == news_.tick) return;
  entry.track->add(news_.tick, pose);
  const std::int32_t gone = std::max(std::abs(pose.x - trail.at.x), std::abs(pose.y - trail.at.y));
  const std::int32_t stride = news_.tick - trail.tick == 1 ? gone : (gone + 1) / 2;
  trail = {{pose.x, pose.y}, news_.tick, std::max(trail.stride, stride)};
}

std::span<const FragmentState> Field::states() const {
  if (std::exchange(has_states_, true)) return states_;
  states_.clear();
  for (const auto& entry : entries_) {
    if (entry->alive()) states_.push_back(state_of(*entry));
  }
  return states_;
}

void Field::end_tick() {
  const Tick tick = news_.tick;
  const bool is_snapshot = tick % kTicksPerSnapshot == 0;
  StateHash hash;
  bool has_forgotten = false;
  has_states_ = is_snapshot;
  if (is_snapshot) states_.clear();
  strays_.clear();
  for (auto& owned : entries_) {
    FieldEntry& entry = *owned;
    if (entry.body != nullptr) entry.motion = PhysicsWorld::read(entry.body);
    if (!entry.announced()) announce(entry);
    if (entry.alive()) {
      if (is_snapshot) sample(entry);
      hash.add(hash_of(entry));
      if (has_strayed(entry)) strays_.push_back(entry.info.id);
      continue;
    }
    if (entry.piece_count == 0 || tick - entry.died >= kMaxRewindTicks) {
      owned.reset();
      has_forgotten = true;
    }
  }
  if (has_forgotten) std::erase(entries_, nullptr);
  hash.add(next_id_);
  for (const double area : {ledger_.spawned, ledger_.debris, ledger_.removed}) hash.add_real(area);
  hash_ = hash.value();
}

Ledger Field::ledger() const {
  Ledger ledger = ledger_;
  ledger.live = 0;
  for (const auto& entry : entries_) {
    if (entry->alive()) ledger.live += entry->hull->area;
  }
  return ledger;
}

void Field::restore_entry(FieldEntry entry) {
  entry.hull =
      entry.info.parent == FragmentId::kNone ? model_hull(entry.info.model) : live_hull(*entry.info.shape);
  if (entry.hull) {
    add(std::move(entry));
  } else {
    ledger_.debris += area_of(*entry.info.shape);  // An earlier release may have drawn that line elsewhere.
  }
}

void Field::restore_totals(FragmentId next_id, const Ledger& ledger) {
  const double dropped = ledger_.debris;
  next_id_ = raw(next_id);
  ledger_ = ledger;
  ledger_.debris += dropped;
}

}  // namespace kerf
