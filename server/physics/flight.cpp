#include "server/physics/flight.hpp"

#include <algorithm>

#include "protocol/system/prefetch.hpp"

namespace kerf {
namespace {

// A body with more is told from its neighbours by its bounding box, which costs less.
constexpr std::size_t kMaxOutlinePoints = 64;

std::vector<b2Vec2> outline_points(const Hull& hull) {
  if (hull.circle > 0) return {{0, 0}};
  std::size_t count = 0;
  for (const ConvexPart& part : hull.parts) count += part.size;
  std::vector<b2Vec2> points;
  points.reserve(std::min(count, kMaxOutlinePoints));
  const auto add = [&](Point point) {
    points.push_back(to_box2d(to_metres(point) - to_metres(hull.centre)));
  };
  if (count > kMaxOutlinePoints) {
    const auto [low, high] = hull.bounds;
    for (const Point corner : {low, Point{high.x, low.y}, high, Point{low.x, high.y}}) add(corner);
    return points;
  }
  for (const ConvexPart& part : hull.parts)
    std::ranges::for_each(std::span{part.vertices}.first(part.size), add);
  return points;
}

std::vector<b2Vec2> corners_around(const b2Body& body) {
  b2AABB box{body.GetPosition(), body.GetPosition()};
  for (const b2Fixture* part = body.GetFixtureList(); part != nullptr; part = part->GetNext())
    box.Combine(part->GetAABB(0));
  return {box.lowerBound, box.upperBound};
}

float left_by_damping(double damping) { return 1.0F / (1.0F + kStepSeconds * static_cast<float>(damping)); }

}  // namespace

void Flight::add(BodyId id, const Hull& hull, const BodySpec& spec) {
  bodies_.resize(table_.bodies.size());
  ids_.push_back(id);
  const auto& [pose, velocity, asleep] = spec.motion;
  Body& body = bodies_[raw(id)] = {
      .state = {{to_box2d(pose.position), static_cast<float>(pose.angle)},
                to_box2d(velocity.linear),
                static_cast<float>(velocity.spin)},
      .radius = static_cast<float>(std::max(hull.radius, hull.circle)),
      .parts = hull.circle > 0 ? 1 : static_cast<std::uint32_t>(hull.parts.size()),
      .born = steps_,
      .landed = steps_,
      .kind = spec.sensor ? (spec.fixed ? Kind::kZone : Kind::kSensor)
                          : (spec.fixed ? Kind::kWall : (spec.driven ? Kind::kDriven : Kind::kSolid))};
  if (table_.facts[raw(id)].is_free) {
    body.drag = left_by_damping(spec.damping);
    body.spin_drag = left_by_damping(spec.spin_damping);
    set_gravity_scale(id, static_cast<float>(spec.gravity_scale));
  }
  if (spec.fixed) {
    body.outline = corners_around(*table_.bodies[raw(id)]);
    const b2Vec2 size = body.outline[1] - body.outline[0] - 2 * b2Vec2{b2_polygonRadius, b2_polygonRadius};
    body.fills_its_box = hull.circle == 0 && hull.area > 0.999 * size.x * size.y;
  }
  if (body.kind != Kind::kSolid) return;
  body.outline = outline_points(hull);
  body.skin = static_cast<float>(hull.circle);
}

void Flight::remove(BodyId id) { ids_.erase(std::ranges::find(ids_, id)); }

// This and the next two do Box2D's arithmetic in Box2D's order, so a body's way is the same in and out of it.
void Flight::set_gravity_scale(BodyId id, float scale) {
  const float mass = table_.facts[raw(id)].mass;
  bodies_[raw(id)].fall = kStepSeconds * (1.0F / mass) * (scale * mass * gravity_);
}

FlightState Flight::accelerated(const Body& body) {
  return {body.state.posture, body.drag * (body.state.velocity + body.fall),
          body.state.spin * body.spin_drag};
}

void Flight::advance() {
  for (const BodyId id : ids_) {
    if (table_.bodies[raw(id)] != nullptr) continue;
    Body& body = bodies_[raw(id)];
    body.state = accelerated(body);
    auto& [posture, velocity, spin] = body.state;
    const b2Vec2 travel = kStepSeconds * velocity;
    if (b2Dot(travel, travel) > b2_maxTranslationSquared) velocity *= b2_maxTranslation / travel.Length();
    const float turn = kStepSeconds * spin;
    if (turn * turn > b2_maxRotationSquared) spin *= b2_maxRotation / std::abs(turn);
    posture.position += kStepSeconds * velocity;
    posture.angle += kStepSeconds * spin;
    body.landed = steps_;
    body.next_look = 0;
  }
  ++steps_;
}

void Flight::set_joints(std::span<const JointSpec> joints) {
  bodies_.resize(table_.bodies.size());
  for (Body& body : bodies_) body.is_jointed = false;
  for (const JointSpec& joint : joints)
    bodies_[raw(joint.a)].is_jointed = bodies_[raw(joint.b)].is_jointed = true;
}

std::vector<BodyId> Flight::flyers() const {
  std::vector<BodyId> flying = ids_;
  std::erase_if(flying, [this](BodyId id) { return table_.bodies[raw(id)] != nullptr; });
  return flying;
}

void Flight::prefetch() const { os::prefetch_items(ids_, bodies_, plan_.landing, plan_.taking_off); }

}  // namespace kerf
