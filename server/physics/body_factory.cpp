#include "server/physics/body_factory.hpp"

#include <algorithm>

#include <box2d/b2_circle_shape.h>
#include <box2d/b2_polygon_shape.h>
#include <box2d/b2_world.h>

namespace kerf {
namespace {

// Box2D has contacts only where one body is dynamic. So a sensor that is fixed or driven is dynamic too, with
// no gravity, and a mass that no joint can move.
constexpr float kImmovableMass = 1e15F;

static_assert(kMaxPartVertices <= b2_maxPolygonVertices);

// b2PolygonShape::Set would weld vertices, find their hull anew and assert on what is left. A part is
// strictly convex already, so the fields are filled in from its exact points, and nothing can fail.
b2PolygonShape polygon_of(const ConvexPart& part, Point centre) {
  b2PolygonShape polygon;
  std::ranges::fill(polygon.m_vertices, b2Vec2{0, 0});  // They are read four at a time.
  std::ranges::fill(polygon.m_normals, b2Vec2{0, 0});
  polygon.m_count = static_cast<int32>(part.size);
  Vec2 sum;
  for (std::size_t i = 0; i < part.size; ++i) {
    const Vec2 vertex = to_metres(part.vertices[i]) - to_metres(centre);
    const Vec2 edge = to_metres(part.vertices[(i + 1) % part.size]) - to_metres(part.vertices[i]);
    polygon.m_vertices[i] = to_box2d(vertex);
    polygon.m_normals[i] = to_box2d(Vec2{edge.y, -edge.x} * (1 / length(edge)));
    sum = sum + vertex;
  }
  polygon.m_centroid = to_box2d(sum * (1 / static_cast<double>(part.size)));
  return polygon;
}

void add_fixtures(b2Body& body, const Hull& hull, b2FixtureDef fixture) {
  if (hull.circle > 0) {
    b2CircleShape circle;
    circle.m_radius = static_cast<float>(hull.circle);
    fixture.shape = &circle;
    body.CreateFixture(&fixture);
    return;
  }
  for (const ConvexPart& part : hull.parts) {
    const b2PolygonShape polygon = polygon_of(part, hull.centre);
    fixture.shape = &polygon;
    body.CreateFixture(&fixture);
  }
}

}  // namespace

b2MassData mass_of(const Hull& hull, const BodySpec& spec) {
  if (spec.sensor && (spec.fixed || spec.driven)) return {kImmovableMass, {0, 0}, kImmovableMass};
  return {static_cast<float>(hull.area * spec.density),
          {0, 0},
          static_cast<float>(hull.polar_moment * spec.density)};
}

b2Body* create_body(b2World& world, BodyId id, const Hull& hull, const BodySpec& spec) {
  const bool is_free = !spec.fixed && !spec.driven;
  b2BodyDef definition;
  definition.type = is_free || spec.sensor ? b2_dynamicBody : spec.driven ? b2_kinematicBody : b2_staticBody;
  definition.position = to_box2d(spec.motion.pose.position);
  definition.angle = static_cast<float>(spec.motion.pose.angle);
  if (definition.type != b2_staticBody) {
    definition.linearVelocity = to_box2d(spec.motion.velocity.linear);
    definition.angularVelocity = static_cast<float>(spec.motion.velocity.spin);
    definition.awake = !spec.motion.asleep;
  }
  definition.gravityScale = is_free ? static_cast<float>(spec.gravity_scale) : 0;
  definition.linearDamping = is_free ? static_cast<float>(spec.damping) : 0;
  definition.angularDamping = is_free ? static_cast<float>(spec.spin_damping) : 0;
  b2Body* body = world.CreateBody(&definition);

  b2FixtureDef fixture;  // With no density, so that Box2D works out no mass of its own.
  fixture.userData.pointer = raw(id);
  fixture.friction = static_cast<float>(spec.friction);
  fixture.restitution = static_cast<float>(spec.bounce);
  fixture.isSensor = spec.sensor;
  fixture.filter.categoryBits = static_cast<uint16>(1U << spec.layer);  // No bit for kEveryLayer.
  fixture.filter.maskBits = spec.passes;
  fixture.filter.groupIndex = spec.fixed ? kFixedGroup : 0;
  add_fixtures(*body, hull, fixture);

  const b2MassData mass = mass_of(hull, spec);
  body->SetMassData(&mass);
  return body;
}

}  // namespace kerf
