#include "server/physics/world.hpp"

#include <algorithm>
#include <numbers>
#include <optional>
#include <utility>

#include <box2d/b2_body.h>
#include <box2d/b2_contact.h>
#include <box2d/b2_fixture.h>
#include <box2d/b2_polygon_shape.h>
#include <box2d/b2_timer.h>
#include <box2d/b2_world.h>
#include <box2d/b2_world_callbacks.h>

// Box2D reads the clock seven times for each island, for a profile that kerf never asks for. Where most
// bodies fly alone, that is a sixth of the step. The linker takes these definitions in place of the
// library's, for the whole program: they also silence the timers of any other Box2D world in it.
b2Timer::b2Timer() = default;
void b2Timer::Reset() {}
// NOLINTNEXTLINE(readability-convert-member-functions-to-static): Box2D declares it.
float b2Timer::GetMilliseconds() const { return 0; }

namespace kerf {
namespace {

constexpr int kVelocityIterations = 8;
constexpr int kPositionIterations = 3;
constexpr float kStepSeconds = 1.0F / kTicksPerSecond;
constexpr float kMaxAngle = 128;  // Up to here a float is good to 1/65536 of a radian.

static_assert(kMaxPartVertices <= b2_maxPolygonVertices);

b2Vec2 to_box2d(Vec2 v) { return {static_cast<float>(v.x), static_cast<float>(v.y)}; }

// b2PolygonShape::Set would weld vertices, find their hull anew and assert on what is left. A part is
// strictly convex already, so the fields are filled in from its exact points, and nothing can fail.
b2PolygonShape polygon_of(const ConvexPart& part, Point centre) {
  b2PolygonShape polygon;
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

// Which way the wall faces, if the part's step took it more than a little way in. It follows the part's
// middle and points just inside its corners, so that what rests on the wall does not count.
std::optional<b2Vec2> wall_entered(const b2Fixture& part, const b2Transform& before, const b2Fixture& wall) {
  constexpr float kInset = 0.03F;
  const auto& polygon = *static_cast<const b2PolygonShape*>(part.GetShape());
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

std::size_t count_contacts(const b2Body& body) {
  std::size_t count = 0;
  for (const b2ContactEdge* edge = body.GetContactList(); edge != nullptr; edge = edge->next) ++count;
  return count;
}

// It is only a hint, so the object may be gone.
template <typename Object>
void prefetch(const Object* object) {
  constexpr std::size_t kCacheLineBytes = 64;
  for (std::size_t offset = 0; offset < sizeof(Object); offset += kCacheLineBytes) {
    __builtin_prefetch(reinterpret_cast<const char*>(object) + offset);
    asm volatile("");  // g++ deletes a loop that does nothing but prefetch.
  }
}

// b2Contact fills a global table at the first contact, with no lock.
bool cause_first_contact() {
  b2World world{{0, 0}};
  b2PolygonShape box;
  box.SetAsBox(1, 1);
  b2BodyDef definition;
  definition.type = b2_dynamicBody;
  world.CreateBody(&definition)->CreateFixture(&box, 1);
  world.CreateBody(&definition)->CreateFixture(&box, 1);
  world.Step(kStepSeconds, 1, 1);
  return true;
}

}  // namespace

/// Box2D asks it once about each new contact. Each body's count is in its user data.
class PhysicsWorld::ContactCounter final : public b2ContactFilter {
 public:
  bool ShouldCollide(b2Fixture* a, b2Fixture* b) override {
    for (b2Body* body : {a->GetBody(), b->GetBody()}) {
      if (body->GetType() != b2_staticBody) crowding += 2 * body->GetUserData().pointer++ + 1;
    }
    return true;
  }

  std::size_t crowding = 0;
};

PhysicsWorld::PhysicsWorld(Vec2 gravity) : counter_{std::make_unique<ContactCounter>()} {
  [[maybe_unused]] static const bool kTableIsFilled = cause_first_contact();
  world_ = std::make_unique<b2World>(to_box2d(gravity));
  world_->SetContactFilter(counter_.get());
  world_->SetAutoClearForces(false);  // No force is ever applied, which saves a walk over all bodies.
}

PhysicsWorld::~PhysicsWorld() = default;

BodyId PhysicsWorld::add(const Hull& hull, const BodySpec& spec) {
  b2BodyDef definition;
  definition.position = to_box2d(spec.motion.pose.position);
  definition.angle = static_cast<float>(spec.motion.pose.angle);
  if (!spec.fixed) {
    definition.type = b2_dynamicBody;
    definition.linearVelocity = to_box2d(spec.motion.velocity.linear);
    definition.angularVelocity = static_cast<float>(spec.motion.velocity.spin);
    definition.awake = !spec.motion.asleep;
  }
  b2Body* body = world_->CreateBody(&definition);
  fixed_bodies_ += spec.fixed ? 1 : 0;

  b2FixtureDef fixture;  // With no density, so that Box2D works out no mass of its own.
  fixture.friction = static_cast<float>(spec.friction);
  fixture.restitution = static_cast<float>(spec.bounce);
  for (const ConvexPart& part : hull.parts) {
    const b2PolygonShape polygon = polygon_of(part, hull.centre);
    fixture.shape = &polygon;
    body->CreateFixture(&fixture);
  }
  const b2MassData mass{static_cast<float>(hull.area * spec.density),
                        {0, 0},
                        static_cast<float>(hull.polar_moment * spec.density)};
  body->SetMassData(&mass);

  if (free_ids_.empty()) {
    free_ids_.push_back(static_cast<BodyId>(bodies_.size()));
    bodies_.push_back(nullptr);
  }
  const BodyId id = free_ids_.back();
  free_ids_.pop_back();
  bodies_[raw(id)] = body;
  return id;
}

void PhysicsWorld::remove(BodyId id) {
  b2Body* body = std::exchange(bodies_[raw(id)], nullptr);
  free_ids_.push_back(id);
  // Box2D wakes only those that it has seen touch, and in a restored world it has not looked at sleepers.
  for (b2ContactEdge* edge = body->GetContactList(); edge != nullptr; edge = edge->next) {
    edge->other->SetAwake(true);
  }
  fixed_bodies_ -= body->GetType() == b2_staticBody ? 1 : 0;
  world_->DestroyBody(body);
}

void PhysicsWorld::step() {
  // A worker's rooms do not fit the cache, and Box2D follows linked lists, which miss it one item at a time.
  // Asking for all of them at once saves a busy server 4% of its time.
  for (const b2Body* body : bodies_) {
    if (body != nullptr) prefetch(body);
  }
  for (const b2Contact* contact : last_contacts_) prefetch(contact);

  const bool is_swept = contacts() <= kMaxSweptContacts;
  world_->SetContinuousPhysics(is_swept && fixed_bodies_ > 0);  // Else it walks everything to find nothing.
  departures_.clear();
  walls_.clear();
  for (b2Body* body = is_swept ? nullptr : world_->GetBodyList(); body != nullptr; body = body->GetNext()) {
    if (body->GetType() == b2_staticBody) {
      walls_.push_back(body);
      continue;
    }
    if (b2Fixture* first = body->GetFixtureList()) first->GetUserData().pointer = departures_.size();
    departures_.push_back({{body->GetPosition().x, body->GetPosition().y}, body->GetAngle()});
  }
  world_->Step(kStepSeconds, kVelocityIterations, kPositionIterations);
  for (b2Body* wall : walls_) put_back_from(*wall);

  last_contacts_.clear();
  for (const b2Contact* contact = world_->GetContactList(); contact != nullptr; contact = contact->GetNext())
    last_contacts_.push_back(contact);
}

// By the end of a step, Box2D has a contact for every part whose way came near the wall.
void PhysicsWorld::put_back_from(b2Body& wall) {
  for (b2ContactEdge* edge = wall.GetContactList(); edge != nullptr; edge = edge->next) {
    b2Body& body = *edge->other;
    const Pose& departure = departures_[body.GetFixtureList()->GetUserData().pointer];
    const b2Vec2 position = to_box2d(departure.position);
    const auto angle = static_cast<float>(departure.angle);
    if (position == body.GetPosition() && angle == body.GetAngle()) continue;

    const b2Fixture* part = edge->contact->GetFixtureA();
    const b2Fixture* fixed = edge->contact->GetFixtureB();
    if (part->GetBody() == &wall) std::swap(part, fixed);
    const std::optional<b2Vec2> facing = wall_entered(*part, {position, b2Rot{angle}}, *fixed);
    if (!facing) continue;
    body.SetTransform(position, angle);
    const b2Vec2 velocity = body.GetLinearVelocity();
    body.SetLinearVelocity(velocity - std::min(b2Dot(velocity, *facing), 0.0F) * *facing);
    body.SetAngularVelocity(0);
  }
}

std::size_t PhysicsWorld::contacts() const { return static_cast<std::size_t>(world_->GetContactCount()); }

void PhysicsWorld::find_contacts() {
  // The only other way in is a step of no length, which would also collide every pair.
  const_cast<b2ContactManager&>(world_->GetContactManager()).FindNewContacts();
}

std::size_t PhysicsWorld::contacts_of(BodyId id) const { return count_contacts(*bodies_[raw(id)]); }

std::size_t PhysicsWorld::count_crowding() {
  counter_->crowding = 0;
  for (b2Body* body = world_->GetBodyList(); body != nullptr; body = body->GetNext()) {
    if (body->GetType() == b2_staticBody) continue;
    const std::size_t count = count_contacts(*body);
    body->GetUserData().pointer = count;
    counter_->crowding += count * count;
  }
  return counter_->crowding;
}

std::size_t PhysicsWorld::most_crowding() const { return counter_->crowding; }

Motion PhysicsWorld::read(BodyId id) {
  b2Body* body = bodies_[raw(id)];
  if (std::abs(body->GetAngle()) > kMaxAngle) {
    body->SetTransform(body->GetPosition(),
                       static_cast<float>(std::remainder(double{body->GetAngle()}, 2 * std::numbers::pi)));
  }
  const b2Vec2 position = body->GetPosition();
  const b2Vec2 linear = body->GetLinearVelocity();
  return {{{position.x, position.y}, body->GetAngle()},
          {{linear.x, linear.y}, body->GetAngularVelocity()},
          body->GetType() == b2_staticBody || !body->IsAwake()};
}

void PhysicsWorld::set_velocity(BodyId id, const Velocity& velocity) {
  b2Body* body = bodies_[raw(id)];
  body->SetLinearVelocity(to_box2d(velocity.linear));
  body->SetAngularVelocity(static_cast<float>(velocity.spin));
}

}  // namespace kerf
