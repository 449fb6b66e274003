#include "server/game/simulation/field.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "protocol/system/prefetch.hpp"
#include "server/aiming/paths.hpp"
#include "server/aiming/pieces.hpp"
#include "server/game/allowed.hpp"
#include "server/game/arena_views.hpp"
#include "server/game/simulation/body_labels.hpp"
#include "server/game/simulation/budgets.hpp"
#include "server/game/simulation/eviction.hpp"
#include "server/game/simulation/fragment_hash.hpp"
#include "server/game/simulation/spatial_queries.hpp"
#include "server/geometry/measure.hpp"
#include "server/geometry/shape.hpp"

namespace kerf {
namespace {

/// What a spin adds to the velocity at the end of `arm`.
Vec2 swing(double spin, Vec2 arm) { return {-spin * arm.y, spin * arm.x}; }

/// Draws a bright colour of any hue.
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

std::vector<Point> live_centres(const Split& split) {
  std::vector<Point> centres;
  centres.reserve(split.hulls.size());
  for (const auto& hull : split.hulls) {
    if (hull) centres.push_back(hull->centre);
  }
  return centres;
}

void pass_joints_to_pieces(const FragmentEntry& parent, const Split& split, JointStore& joints) {
  std::vector<const Shape*> shapes;
  std::vector<FragmentId> pieces;
  std::uint32_t next_id = parent.first_piece;
  for (std::size_t i = 0; i < split.shapes.size(); ++i) {
    shapes.push_back(&split.shapes[i]);
    pieces.push_back(split.hulls[i] ? FragmentId{next_id++} : FragmentId::kNone);
  }
  joints.follow_cut(parent, shapes, pieces);
}

// This writes to `state` directly. Returning a copy would make a store-forwarding stall for each fragment.
void write_state(const FragmentEntry& entry, const WirePose& pose, FragmentState& state) {
  state.info = &entry.info;
  state.id = entry.info.id;
  state.pose = pose;
  state.velocity = to_wire(entry.motion.velocity);
}

WirePose wire_pose_of(const FragmentEntry& entry) { return to_wire(entry.motion.pose, entry.motion.asleep); }

}  // namespace

std::shared_ptr<const Hull> live_hull(const Shape& shape) {
  if (is_debris(shape)) return nullptr;
  Hull hull = hull_of(shape);
  return hull.parts.empty() ? nullptr : std::make_shared<const Hull>(std::move(hull));
}

Field::Field(const Arena& arena, SimulationVersion version, TickReport& report)
    : arena_{arena},
      version_{version},
      changes_{report.changes},
      attachments_{report.attachments},
      world_{arena.gravity, version >= SimulationVersion::k4 ? Shortcuts::kTaken : Shortcuts::kNone},
      store_{world_, changes_},
      joints_{arena, store_, world_, changes_, attachments_},
      last_step_{changes_.tick},
      model_hulls_(arena.shapes.size()) {
  std::uint32_t label = body_label::kFirstWall;
  for (const Wall& wall : walls_of(arena)) {
    Hull& hull = walls_.emplace_back(hull_of(wall.shape));
    hull.circle = wall.circle;
    world_.add(hull, {.motion = {.pose = {to_metres(hull.centre)}},
                      .friction = wall.friction,
                      .bounce = wall.bounce,
                      .fixed = true,
                      .layer = wall.layers.own,
                      .passes = wall.layers.passes,
                      .label = label++});
  }
}

void Field::listen(Listening listening) {
  if (listening.touches || listening.zones) world_.watch_touches(listening.touches);
  for (std::uint32_t i = 0; listening.zones && i < arena_.zones.size(); ++i) {
    const OrRefusal<Shape> outline = make_shape(Shape{arena_.zones[i].outline});
    if (outline.index() != 0) continue;
    const Hull hull = exact_hull_of(std::get<Shape>(outline).front());
    world_.add(hull, {.motion = {.pose = {to_metres(hull.centre)}},
                      .fixed = true,
                      .sensor = true,
                      .layer = BodySpec::kEveryLayer,
                      .label = body_label::kFirstZone + i});
  }
}

const std::shared_ptr<const Hull>& Field::model_hull(ModelId model) {
  auto& hull = model_hulls_[raw(model)];
  if (hull) return *hull;
  const ArenaShape& shape = arena_.shapes[raw(model)];
  hull = live_hull(*shape.shape);
  if (*hull && shape.circle > 0) {
    Hull round = **hull;
    round.circle = shape.circle;
    hull = std::make_shared<const Hull>(std::move(round));
  }
  return *hull;
}

void Field::add(FragmentEntry entry) {
  const ArenaShape& model = arena_.shapes[raw(entry.info.model)];
  entry.info.centre = entry.hull->centre;
  entry.radius = entry.hull->radius;
  entry.mass = entry.hull->area * model.material.density;
  entry.info.anchored = !entry.anchors.empty() || entry.drive;
  has_drives_ = has_drives_ || entry.drive;
  entry.info.uncuttable = model.material.uncuttable;
  entry.info.bomb = model.bomb.has_value();
  if (entry.info.anchored && !entry.drive) entry.motion.velocity = {};
  newborn_.push_back(&store_.add(std::move(entry)));
}

bool Field::spawn(const Place& place, bool needs_room) {
  const Placement placement{{place.at, place.angle}, {}};
  const auto pose_of = [&](const Hull& hull) {
    return Pose{placement.to_world(to_metres(hull.centre)), place.angle};
  };
  const std::size_t first = raw(place.shape);
  const std::size_t end = first + islands_of(arena_, place.shape).size();

  double area = 0;
  Vec2 middle;
  for (std::size_t model = first; model < end; ++model) {
    const auto& hull = model_hull(static_cast<ModelId>(model));
    if (!hull) continue;  // A speck of a sprite.
    if (needs_room && !is_clear(arena_, store_, walls_, *hull, pose_of(*hull))) return false;
    area += hull->area;
    middle = middle + (pose_of(*hull).position - middle) * (hull->area / area);
  }
  const auto drive =
      place.path ? std::make_shared<const Drive>(Drive{*place.path, {place.at, place.angle}, last_step_})
                 : nullptr;
  for (std::size_t model = first; model < end; ++model) {
    const auto& hull = model_hull(static_cast<ModelId>(model));
    if (!hull) continue;
    const ArenaShape& shape = arena_.shapes[model];
    const Pose pose = pose_of(*hull);
    const Vec2 linear = place.velocity.linear + swing(place.velocity.spin, pose.position - middle);
    add({.motion = {pose, {linear, place.velocity.spin}},
         .born = changes_.tick,
         .gravity_scale = static_cast<float>(shape.material.gravity_scale),
         .info = {.id = store_.take_id(),
                  .model = static_cast<ModelId>(model),
                  .colour = shape.colour,
                  .shape = shape.shape},
         .hull = hull,
         .anchors = anchors_in(*shape.shape, place.anchors),
         .name = place.name,
         .drive = drive});
  }
  store_.totals().spawned += area;
  return area > 0;
}

void Field::split(FragmentEntry& parent, Split& split, PlayerId player, Rng& rng) {
  const Motion& whole = parent.motion;
  const Placement placement{whole.pose, parent.info.centre};
  const double push = push_rate(live_centres(split), parent.info.centre, arena_.cut_push);
  parent.first_piece = raw(store_.next_id());
  if (!joints_.entries().empty()) pass_joints_to_pieces(parent, split, joints_);
  for (std::size_t i = 0; i < split.shapes.size(); ++i) {
    Shape& shape = split.shapes[i];
    const Colour colour = i == 0 || arena_.keep_colour ? parent.info.colour : fresh_colour(rng);
    store_.totals().rounding += perimeter_of(shape) / kGridPerMetre;
    if (!split.hulls[i]) {
      store_.add_debris(placement.to_world(to_metres(shape[0][0])), colour, area_of(shape));
      continue;
    }
    const Vec2 position = placement.to_world(to_metres(split.hulls[i]->centre));
    const Vec2 arm = position - whole.pose.position;
    const Vec2 linear = whole.velocity.linear + swing(whole.velocity.spin, arm) + arm * push;
    std::vector<Point> anchors = anchors_in(shape, parent.anchors);
    const bool stays_on_path =
        parent.drive && (!anchors.empty() || locate(shape, {}) != Whereabouts::kOutside);
    add({.motion = {{position, whole.pose.angle}, {linear, whole.velocity.spin}},
         .born = changes_.tick,
         .owner = parent.owner,
         .gravity_scale = parent.gravity_scale,
         .info = {.id = store_.take_id(),
                  .parent = parent.info.id,
                  .model = parent.info.model,
                  .colour = colour,
                  .tag = parent.info.tag,
                  .shape = std::make_shared<const Shape>(std::move(shape))},
         .hull = split.hulls[i],
         .cut_by = player,
         .anchors = std::move(anchors),
         .name = parent.name,
         .drive = stays_on_path ? parent.drive : nullptr});
  }
  parent.piece_count = raw(store_.next_id()) - parent.first_piece;
  store_.remove(parent, GoneReason::kCut);
}

void Field::set_velocity(FragmentEntry& entry, const Velocity& velocity) {
  if (entry.info.anchored) return;
  const auto clamped = [](double value, Range range) {
    return std::isnan(value) ? 0 : std::clamp(value, range.low, range.high);
  };
  entry.motion.velocity = {
      {clamped(velocity.linear.x, allowed::kVelocity), clamped(velocity.linear.y, allowed::kVelocity)},
      clamped(velocity.spin, allowed::kSpin)};
  if (entry.body != BodyId::kNone) world_.set_velocity(entry.body, entry.motion.velocity);
}

void Field::set_gravity_scale(FragmentEntry& entry, double scale) {
  if (entry.info.anchored) return;
  entry.gravity_scale = static_cast<float>(scale);
  if (entry.body != BodyId::kNone) world_.set_gravity_scale(entry.body, scale);
}

void Field::push(FragmentEntry& entry, Vec2 impulse, Vec2 at) {
  const Vec2 arm = at - entry.motion.pose.position;
  const double inertia = entry.mass * entry.hull->polar_moment / entry.hull->area;
  const Velocity& before = entry.motion.velocity;
  set_velocity(entry, {before.linear + impulse * (1 / entry.mass),
                       before.spin + (arm.x * impulse.y - arm.y * impulse.x) / inertia});
}

void Field::scatter(Vec2 at, const Bomb& bomb) {
  const auto circle = [](Vec2 centre, double radius) {
    return Circle{nearest_on_grid(centre), static_cast<std::int32_t>(radius * kGridPerMetre)};
  };
  const Circle reach = circle(at, bomb.radius);
  for (const auto& entry : store_.entries()) {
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

void Field::restore(FragmentEntry entry) {
  entry.hull =
      entry.info.parent == FragmentId::kNone ? model_hull(entry.info.model) : live_hull(*entry.info.shape);
  if (entry.hull) {
    add(std::move(entry));
  } else {
    // An earlier release may have had another threshold for debris.
    store_.totals().debris += area_of(*entry.info.shape);
  }
}

void Field::prepare_physics() {
  joints_.drop_orphans();
  add_bodies_within_budgets(newborn_, store_, world_, arena_, version_, changes_.tick);
  joints_.update_physics();
}

void Field::follow_path(FragmentEntry& entry) {
  const Pose origin = entry.drive->at(changes_.tick);
  world_.drive(entry.body, {Placement{origin, {}}.to_world(to_metres(entry.info.centre)), origin.angle});
}

void Field::step_physics() {
  if (has_drives_) {
    for (FragmentEntry* entry : store_.entries()) {
      if (entry->drive && entry->alive()) follow_path(*entry);
    }
  }
  if (changes_.tick % kTicksPerSnapshot == 0) {
    for (const FragmentEntry* entry : store_.entries()) os::prefetch(entry->history.next_sample());
  }
  world_.step();
  last_step_ = changes_.tick;
}

void Field::read_motions() {
  for (FragmentEntry* entry : store_.entries()) {
    if (entry->body != BodyId::kNone) entry->motion = world_.read(entry->body);
  }
}

void Field::announce(FragmentEntry& entry) {
  const WirePose pose = wire_pose_of(entry);
  const WireVelocity velocity = to_wire(entry.motion.velocity);
  entry.fixed_hash = fixed_hash_of(entry);
  entry.history.start(changes_.tick, pose, velocity);
  changes_.born.push_back({entry.info, entry.cut_by, pose, velocity});
  const bool is_seen = entry.alive() || entry.piece_count > 0;
  if (is_seen && entry.info.parent == FragmentId::kNone && !entry.anchors.empty()) {
    attachments_.anchors.push_back({entry.info.id, entry.anchors});
  }
}

std::span<const FragmentState> Field::states() const {
  if (std::exchange(has_states_, true)) return states_;
  states_.clear();
  for (const auto& entry : store_.entries()) {
    if (entry->alive()) write_state(*entry, wire_pose_of(*entry), states_.emplace_back());
  }
  return states_;
}

void Field::end_tick() {
  const Tick tick = changes_.tick;
  const bool is_snapshot = tick % kTicksPerSnapshot == 0;
  StateHash hash;
  has_states_ = is_snapshot;
  if (is_snapshot) states_.clear();
  strays_.clear();
  for (const auto& owned : store_.entries()) {
    FragmentEntry& entry = *owned;
    if (entry.body != BodyId::kNone) entry.motion = world_.read(entry.body);
    if (!entry.announced()) announce(entry);
    if (!entry.alive()) continue;
    if (is_snapshot) {
      const WirePose pose = wire_pose_of(entry);
      write_state(entry, pose, states_.emplace_back());
      entry.history.add(tick, pose);
    }
    hash.add(hash_of(entry));
    if (has_strayed(entry, arena_)) strays_.push_back(entry.info.id);
  }
  joints_.spare_tethered(strays_);
  joints_.end_tick(hash);
  for (const BodyPair pair : world_.touching()) hash.add(pair.low, pair.high);
  store_.forget_dead();
  const Ledger& totals = store_.totals();
  hash.add(raw(store_.next_id()));
  for (const double area : {totals.spawned, totals.debris, totals.removed}) hash.add_real(area);
  hash_ = hash.value();
}

void Field::prefetch() const {
  os::prefetch_items(store_.entries(), states_, strays_);
  world_.prefetch();
  for (const FragmentEntry* entry : store_.entries()) {
    os::prefetch_until(entry, &entry->history);
    os::prefetch(&entry->history, PoseHistory::kHeadBytes);
  }
}

}  // namespace kerf
