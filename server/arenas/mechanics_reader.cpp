#include "server/arenas/mechanics_reader.hpp"

#include <algorithm>
#include <array>
#include <numbers>

#include "server/aiming/paths.hpp"
#include "server/arenas/arena_keys.hpp"
#include "server/arenas/forms.hpp"
#include "server/game/allowed.hpp"
#include "server/game/arena_views.hpp"
#include "server/game/simulation/drive.hpp"

namespace kerf {
namespace {

constexpr double kNearEnough = 0.05;  // Metres: a point that was set by eye may miss by this much.

std::uint32_t place_named(const Setting& name, const Arena& arena) {
  std::vector<std::string_view> names;
  for (std::uint32_t i = 0; i < arena.places.size(); ++i) {
    if (arena.places[i].name.empty()) continue;
    if (arena.places[i].name == name.text()) return i;
    names.emplace_back(arena.places[i].name);
  }
  if (std::ranges::count(arena.shapes, name.text(), &ArenaShape::name) > 0) {
    name.refuse(in_quotes(name.text()) +
                " is a shape, and no [[place]] has that name; give the place a \"name\"");
  }
  name.refuse_unknown("place", name.text(), names);
}

Placement placement_of(const Place& place) { return {{place.at, place.angle}, {}}; }

/// Whether a point of the material frame is on the place's shape, or in one of its holes or hollows.
bool is_within_reach(const Arena& arena, const Place& place, Vec2 point) {
  std::vector<double> bearings;
  for (const ArenaShape& island : islands_of(arena, place.shape)) {
    if (distance_to_rim(*island.shape, point) <= kNearEnough) return true;
    for (const Point vertex : island.shape->front()) {
      bearings.push_back(std::atan2(to_metres(vertex).y - point.y, to_metres(vertex).x - point.x));
    }
  }
  // It is within the convex hull if the vertices surround it.
  std::ranges::sort(bearings);
  bearings.push_back(bearings.front() + 2 * std::numbers::pi);
  return std::ranges::adjacent_find(
             bearings, [](double a, double b) { return b - a > std::numbers::pi + 1e-9; }) == bearings.end();
}

void require_on(const Arena& arena, std::uint32_t index, const Setting& point) {
  const Place& place = arena.places[index];
  if (!is_within_reach(arena, place, placement_of(place).to_material(point.pair(allowed::kCoordinate)))) {
    point.refuse("is not on " + in_quotes(place.name) + ", which is at [" + spelled(place.at.x) + ", " +
                 spelled(place.at.y) + "]; a joint's points are in the world, as it is at the start");
  }
}

/// For a point that was left out, and so is the origin of `owner`. `name` is the key that names `holder`.
void require_origin_on(const Arena& arena, const Place& owner, const Place& holder, const Setting& name,
                       const std::string& point_key) {
  if (is_within_reach(arena, holder, placement_of(holder).to_material(owner.at))) return;
  name.refuse("with no " + in_quotes(point_key) + ", the point is the origin of " + in_quotes(owner.name) +
              ", at [" + spelled(owner.at.x) + ", " + spelled(owner.at.y) + "], which is not on " +
              in_quotes(holder.name) + "; give " + in_quotes(point_key));
}

/// Its place, if it has one, and its point in the world.
std::pair<std::optional<std::uint32_t>, Vec2> rope_end_in(const Setting& table, const std::string& key,
                                                          const Arena& arena) {
  const Setting& end = table.require(key);
  const Setting* at = table.find(key + "_at");
  if (!end.is(Setting::Kind::kText)) {
    if (at) at->refuse("goes only with a place's name in " + in_quotes(key));
    return {std::nullopt, end.pair(allowed::kCoordinate)};
  }
  const std::uint32_t index = place_named(end, arena);
  const Place& place = arena.places[index];
  const Vec2 point = at ? at->pair(allowed::kCoordinate) : Vec2{};
  if (at && !is_within_reach(arena, place, point)) {
    at->refuse("is not on " + in_quotes(place.name) + "; it is in the shape's own coordinates");
  }
  if (!at) require_origin_on(arena, place, place, end, key + "_at");
  const Vec2 in_world = placement_of(place).to_world(point);
  if (at && !(allowed::kCoordinate.holds(in_world.x) && allowed::kCoordinate.holds(in_world.y))) {
    at->refuse("is at [" + spelled(in_world.x) + ", " + spelled(in_world.y) +
               "] in the world, where a point must be from -200 to 200 m");
  }
  return {index, in_world};
}

void read_shared_keys(const Setting& table, const Arena& arena, Joint& joint) {
  if (const Setting* name = table.find("name")) {
    joint.name = name_in(*name);
    const auto is_namesake = [&](const PlacedJoint& other) { return other.joint.name == joint.name; };
    if (!joint.name.empty() && std::ranges::any_of(arena.joints, is_namesake)) {
      name->refuse("another rope or joint is already called " + in_quotes(joint.name));
    }
  }
  if (const Setting* length = table.find("length")) joint.length = length->number(allowed::kJointLength);
  table.read("break_force", joint.break_force, allowed::kForce);
  table.read("colour", joint.colour);
  if (arena.joints.size() == kMaxJoints)
    table.refuse("there are more than " + std::to_string(kMaxJoints) + " ropes and joints");
}

JointKind joint_kind_in(const Setting& setting) {
  constexpr std::array<std::string_view, 4> kNames{"hinge", "spring", "slider", "weld"};
  const std::string name = lower_cased(setting.text());
  if (name == "rope") setting.refuse("a rope is written as [[rope]]");
  const auto* const found = std::ranges::find(kNames, name);
  if (found == kNames.end()) setting.refuse_unknown("kind", setting.text(), kNames);
  return static_cast<JointKind>(found - kNames.begin() + raw(JointKind::kHinge));
}

void refuse_keys_of_other_kinds(const Setting& table, JointKind kind) {
  const bool is_spring = kind == JointKind::kSpring;
  const bool can_turn_or_slide = kind == JointKind::kHinge || kind == JointKind::kSlider;
  const std::array<std::pair<std::string_view, bool>, 7> keys{{{"b_at", is_spring},
                                                               {"length", is_spring},
                                                               {"frequency", is_spring},
                                                               {"damping", is_spring},
                                                               {"axis", kind == JointKind::kSlider},
                                                               {"limits", kind != JointKind::kWeld},
                                                               {"motor", can_turn_or_slide}}};
  for (const auto& [key, is_allowed] : keys) {
    const Setting* given = table.find(key);
    if (given && !is_allowed) given->refuse("does not go with a " + std::string{name_of(kind)});
  }
}

Range joint_limits_in(const Setting& setting, JointKind kind) {
  if (kind == JointKind::kSpring) return setting.interval(allowed::kJointLength);
  const Range limits = setting.interval(kind == JointKind::kHinge ? kAngleDegrees : allowed::kJointTravel);
  if (!limits.holds(0)) setting.refuse("must include 0, since they are measured from the start");
  if (kind == JointKind::kSlider) return limits;
  if ((limits.high - limits.low) * kRadiansPerDegree > allowed::kHingeSpan)
    setting.refuse("must be at most 350 degrees apart");
  return {limits.low * kRadiansPerDegree, limits.high * kRadiansPerDegree};
}

Motor motor_in(const Setting& table, JointKind kind) {
  table.allow_keys({"speed", "force"});
  const Setting& speed = table.require("speed");
  Motor motor{kind == JointKind::kHinge ? speed.number(kSpinDegrees) * kRadiansPerDegree
                                        : speed.number(allowed::kVelocity)};
  table.read("force", motor.force, allowed::kForce);
  return motor;
}

}  // namespace

PlacedJoint rope_in(const Setting& table, const Arena& arena) {
  table.allow_keys(arena_keys::kRope);
  const auto [a, a_at] = rope_end_in(table, "from", arena);
  const auto [b, b_at] = rope_end_in(table, "to", arena);
  if (a && a == b) table.require("to").refuse("is the same place as \"from\"");
  Joint rope{.a_at = a_at, .b_at = b_at};
  read_shared_keys(table, arena, rope);
  table.read("uncuttable", rope.uncuttable);
  const double distance = length(b_at - a_at);
  if (rope.length && *rope.length < distance - kNearEnough) {
    table.require("length").refuse("is too short: the ends start " +
                                   spelled(std::round(distance * 100) / 100) + " m apart");
  }
  return {std::move(rope), a, b};
}

PlacedJoint joint_in(const Setting& table, const Arena& arena) {
  table.allow_keys(arena_keys::kJoint);
  PlacedJoint placed{{.kind = joint_kind_in(table.require("kind")), .colour = Colour{0xc8ccd8}}};
  Joint& joint = placed.joint;
  refuse_keys_of_other_kinds(table, joint.kind);
  placed.a = place_named(table.require("a"), arena);
  if (const Setting* b = table.find("b")) {
    placed.b = place_named(*b, arena);
    if (placed.b == placed.a) b->refuse("is the same place as \"a\"");
  }
  joint.a_at = arena.places[*placed.a].at;
  if (const Setting* at = table.find("at")) {
    joint.a_at = at->pair(allowed::kCoordinate);
    require_on(arena, *placed.a, *at);
    if (placed.b && (joint.kind == JointKind::kHinge || joint.kind == JointKind::kWeld))
      require_on(arena, *placed.b, *at);
  } else {
    const Place& a = arena.places[*placed.a];
    require_origin_on(arena, a, a, table.require("a"), "at");
    // A weld holds two places alike wherever its point is.
    if (placed.b && joint.kind == JointKind::kHinge)
      require_origin_on(arena, a, arena.places[*placed.b], table.require("b"), "at");
  }
  joint.b_at = placed.b ? arena.places[*placed.b].at : joint.a_at;
  table.read("b_at", joint.b_at, allowed::kCoordinate);
  if (placed.b && table.find("b_at")) {
    require_on(arena, *placed.b, table.require("b_at"));
  } else if (placed.b && joint.kind == JointKind::kSpring) {
    require_origin_on(arena, arena.places[*placed.b], arena.places[*placed.b], table.require("b"), "b_at");
  }

  read_shared_keys(table, arena, joint);
  table.read("axis", joint.axis, allowed::kCoordinate);
  if (length(joint.axis) < allowed::kLeastAxis) table.require("axis").refuse("must point somewhere");
  if (const Setting* limits = table.find("limits")) {
    joint.limits = joint_limits_in(*limits, joint.kind);
    const Range slack{joint.limits->low - kNearEnough, joint.limits->high + kNearEnough};
    if (joint.kind == JointKind::kSpring && !slack.holds(length(joint.b_at - joint.a_at))) {
      limits->refuse("must include the distance between the ends at the start");
    }
  }
  if (const Setting* motor = table.find("motor")) joint.motor = motor_in(*motor, joint.kind);
  table.read("frequency", joint.frequency, allowed::kSpringFrequency);
  table.read("damping", joint.damping, allowed::kSpringDamping);
  if (const Setting* collide = table.find("collide")) joint.collide = collide->flag();
  return placed;
}

MovingPath path_in(const Setting& table, Vec2 start) {
  table.allow_keys({"to", "seconds", "loop", "ease", "spin"});
  MovingPath path;
  if (const Setting* to = table.find("to")) {
    for (const Setting& point : to->list(allowed::kPathPoints)) {
      if (point.is(Setting::Kind::kNumber)) to->refuse("must be a list of points, such as [[4, 5]]");
      path.to.push_back(point.pair(allowed::kCoordinate));
    }
  } else if (!table.find("spin")) {
    table.refuse(R"(needs "to" or "spin")");
  }
  table.read("seconds", path.seconds, allowed::kPathSeconds);
  table.read("loop", path.loop);
  table.read("ease", path.ease);
  table.read("spin", path.spin, kSpinDegrees);
  path.spin *= kRadiansPerDegree;
  if (const double speed = Drive{path, {start}}.top_speed(); speed > allowed::kVelocity.high) {
    table.refuse("reaches " + spelled(std::ceil(speed)) + " m/s, and the limit is " +
                 spelled(allowed::kVelocity.high) + "; give it more \"seconds\"");
  }
  return path;
}

}  // namespace kerf
