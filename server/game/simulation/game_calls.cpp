// The calls that a mode makes on its Game.
#include <algorithm>
#include <array>
#include <stdexcept>

#include "server/aiming/paths.hpp"
#include "server/game/allowed.hpp"
#include "server/game/arena_check.hpp"
#include "server/game/mechanics_check.hpp"
#include "server/game/simulation/outline_queries.hpp"
#include "server/game/simulation/shortened_text.hpp"
#include "server/game/simulation/simulation.hpp"
#include "server/game/simulation/spatial_queries.hpp"

namespace kerf {
namespace {

// A mode may ask about a fragment that is on its way out of the world.
constexpr Range kQueryReach{-1000, 1000};

}  // namespace

TeamId Simulation::team_of(PlayerId player) const {
  const Score* score = scoreboard_.find(player);
  return score == nullptr ? TeamId::kNone : score->team;
}

std::int32_t Simulation::team_points(TeamId team) const {
  const auto found = std::ranges::find(scoreboard_.teams(), team, &TeamScore::team);
  return found == scoreboard_.teams().end() ? 0 : found->points;
}

void Simulation::award(PlayerId player, std::int32_t points, Vec2 at, std::string_view label) {
  const Score* score = scoreboard_.find(player);
  if (score == nullptr || (points == 0 && label.empty())) return;
  scoreboard_.add_to_team(score->team, points);
  scoreboard_.put({player, score->team, saturated(std::int64_t{score->points} + points)});
  report_.changes.awards.push_back(
      {player, points, nearest_on_grid(at), shortened_text(label, kMaxAwardLabelBytes)});
}

std::vector<FragmentId> Simulation::fragments() const {
  std::vector<FragmentId> ids;
  ids.reserve(field_.store().entries().size());
  for (const auto& entry : field_.store().entries()) {
    if (entry->alive()) ids.push_back(entry->info.id);
  }
  return ids;
}

std::optional<Fragment> Simulation::find(FragmentId id) const {
  const FragmentEntry* entry = field_.store().live(id);
  return entry == nullptr ? std::nullopt : std::optional{entry->view()};
}

std::span<const FragmentId> Simulation::touching(const Zone& zone) {
  find_touching(field_.store(), zone.outline, touching_);
  return touching_;
}

FragmentId Simulation::spawn(const Spawn& spawn) {
  Place place{spawn.shape, spawn.at, spawn.angle, spawn.velocity, {}, spawn.name, spawn.path};
  for (const Vec2 anchor : spawn.anchors) place.anchors.push_back(nearest_on_grid(anchor));
  check_place(*arena_, place, "spawn");
  const FragmentId first = field_.store().next_id();
  return field_.spawn(place, spawn.needs_room) ? first : FragmentId::kNone;
}

void Simulation::remove(FragmentId id) {
  if (FragmentEntry* entry = field_.store().live(id)) field_.store().remove(*entry, GoneReason::kRemoved);
}

void Simulation::reset_fragments() {
  for (const FragmentId id : fragments()) remove(id);
  while (!field_.joints().entries().empty()) remove_joint(field_.joints().entries().back().id);
  fill_places();
}

FragmentEntry* Simulation::unannounced(FragmentId id) const {
  FragmentEntry* entry = field_.store().live(id);
  return entry != nullptr && !entry->announced() ? entry : nullptr;
}

bool Simulation::set_tag(FragmentId id, std::uint16_t tag) {
  FragmentEntry* entry = unannounced(id);
  if (entry != nullptr) entry->info.tag = tag;
  return entry != nullptr;
}

bool Simulation::set_colour(FragmentId id, Colour colour) {
  FragmentEntry* entry = unannounced(id);
  if (entry != nullptr) entry->info.colour = Colour{raw(colour) & raw(kWhitest)};
  return entry != nullptr;
}

void Simulation::set_owner(FragmentId id, PlayerId owner) {
  if (FragmentEntry* entry = field_.store().live(id)) entry->owner = owner;
}

void Simulation::set_velocity(FragmentId id, const Velocity& velocity) {
  if (FragmentEntry* entry = field_.store().live(id)) field_.set_velocity(*entry, velocity);
}

void Simulation::blast(PlayerId player, Vec2 at, const Bomb& bomb) {
  check_bomb(bomb, "blast");
  const Point middle = nearest_on_grid(at);
  field_.scatter(to_metres(middle), bomb);
  report_.changes.blasts.push_back({player, middle, static_cast<std::int32_t>(bomb.radius * kGridPerMetre)});
}

void Simulation::publish(ByteView state) {
  if (state.size() > kMaxModeStateBytes) {
    throw std::invalid_argument{"a mode published " + std::to_string(state.size()) + " bytes; the limit is " +
                                std::to_string(kMaxModeStateBytes)};
  }
  if (std::ranges::equal(state, published_)) return;
  published_.assign(state.begin(), state.end());
  report_.changes.mode_state = published_;
}

std::vector<FragmentId> Simulation::named(std::string_view name) const {
  std::vector<FragmentId> ids;
  for (const FragmentEntry* entry : field_.store().entries()) {
    if (entry->alive() && !name.empty() && entry->name == name) ids.push_back(entry->info.id);
  }
  std::ranges::sort(ids, {},
                    [this](FragmentId id) { return std::pair{-field_.store().live(id)->hull->area, id}; });
  return ids;
}

std::optional<RayHit> Simulation::cast_ray(Vec2 from, Vec2 to) const {
  for (const Vec2 point : {from, to}) check_pair(point, kQueryReach, "a ray's", "point");
  return first_ray_hit(*arena_, field_.store(), from, to);
}

std::vector<FragmentId> Simulation::in_rectangle(Extent rectangle) const {
  const auto [low, high] = rectangle;
  return in_polygon(std::array{low, Vec2{high.x, low.y}, high, Vec2{low.x, high.y}});
}

std::vector<FragmentId> Simulation::in_circle(Vec2 centre, double radius) const {
  check_pair(centre, kQueryReach, "a circle's", "centre");
  check_number(radius, {0, kQueryReach.high}, "a circle's radius");
  return overlapping_circle(field_.store(), centre, radius);
}

std::vector<FragmentId> Simulation::in_polygon(std::span<const Vec2> polygon) const {
  check_count(polygon.size(), allowed::kQueryPoints, "an area's points");
  for (const Vec2 point : polygon) check_pair(point, kQueryReach, "an area's", "point");
  return overlapping_polygon(field_.store(), polygon);
}

void Simulation::push(FragmentId id, Vec2 impulse, std::optional<Vec2> at) {
  check_pair(impulse, {-allowed::kForce.high, allowed::kForce.high}, "a push's", "impulse");
  if (at) check_pair(*at, kQueryReach, "a push's", "point");
  if (FragmentEntry* entry = field_.store().live(id))
    field_.push(*entry, impulse, at.value_or(entry->motion.pose.position));
}

void Simulation::set_gravity_scale(FragmentId id, double scale) {
  check_number(scale, allowed::kGravityScale, "a gravity scale");
  if (FragmentEntry* entry = field_.store().live(id)) field_.set_gravity_scale(*entry, scale);
}

std::vector<PosedJoint> Simulation::joints() const {
  const JointStore& store = field_.joints();
  std::vector<PosedJoint> all;
  for (const JointEntry& joint : store.entries()) {
    if (store.live(joint.id) != nullptr) all.push_back(store.posed(joint));
  }
  return all;
}

JointId Simulation::add_joint(const Joint& joint, FragmentId a, FragmentId b) {
  check_joint(joint, "a joint");
  const FragmentEntry* first = field_.store().live(a);
  const FragmentEntry* second = field_.store().live(b);
  if (a != FragmentId::kNone && (first == nullptr || a == b)) return JointId::kNone;
  if (b != FragmentId::kNone && second == nullptr) return JointId::kNone;
  return field_.joints().add(joint, first, second);
}

void Simulation::remove_joint(JointId id) { field_.joints().remove({id, JointEnding::kRemoved}); }

void Simulation::set_motor(JointId id, const Motor& motor) {
  check_motor(motor, "a joint's");
  field_.joints().set_motor(id, motor);
}

}  // namespace kerf
