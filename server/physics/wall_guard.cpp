#include "server/physics/wall_guard.hpp"

#include <algorithm>
#include <numbers>
#include <optional>

#include <box2d/b2_contact.h>
#include <box2d/b2_polygon_shape.h>

namespace kerf {
namespace {

// Which way the wall faces, if the part's step took it more than a little way in. It follows the part's
// middle and points just inside its corners, so that what rests on the wall does not count.
std::optional<b2Vec2> wall_entered(const b2Fixture& part, const b2Transform& before, const b2Fixture& wall) {
  constexpr float kInset = 0.03F;
  const b2Shape& shape = *part.GetShape();
  b2PolygonShape polygon;
  if (shape.GetType() == b2Shape::e_circle) {
    // The probes are the points of a diamond that stands square in the world.
    const float half = shape.m_radius / std::numbers::sqrt2_v<float>;
    polygon.SetAsBox(half, half, {0, 0}, std::numbers::pi_v<float> / 4 - before.q.GetAngle());
  } else {
    polygon = static_cast<const b2PolygonShape&>(shape);
  }
  for (int32 i = 0; i <= polygon.m_count; ++i) {
    b2Vec2 probe = polygon.m_centroid;
    if (i < polygon.m_count) {
      const b2Vec2 arm = polygon.m_vertices[i] - probe;
      probe += std::max(0.5F, 1 - kInset / arm.Length()) * arm;
    }
    const b2RayCastInput way{b2Mul(before, probe), part.GetBody()->GetWorldPoint(probe), 1};
    b2RayCastOutput hit{};
    if (wall.RayCast(&hit, way, 0)) return hit.normal;
  }
  return std::nullopt;
}

}  // namespace

// By the end of a step, Box2D has a contact for every part whose way came near the wall.
void put_back_from(b2Body& wall, const BodyTable& table, const ContactListener& listener) {
  for (b2ContactEdge* edge = wall.GetContactList(); edge != nullptr; edge = edge->next) {
    b2Body& body = *edge->other;
    b2Fixture* part = edge->contact->GetFixtureA();
    b2Fixture* fixed = edge->contact->GetFixtureB();
    if (part->GetBody() == &wall) std::swap(part, fixed);
    const BodyPosture& departure = table.facts_of(*part).departure;
    if (departure == BodyPosture::of(body) || part->IsSensor() || !listener.may_touch(*part, *fixed))
      continue;

    const std::optional<b2Vec2> facing =
        wall_entered(*part, {departure.position, b2Rot{departure.angle}}, *fixed);
    if (!facing) continue;
    body.SetTransform(departure.position, departure.angle);
    const b2Vec2 velocity = body.GetLinearVelocity();
    body.SetLinearVelocity(velocity - std::min(b2Dot(velocity, *facing), 0.0F) * *facing);
    body.SetAngularVelocity(0);
  }
}

}  // namespace kerf
