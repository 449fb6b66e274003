#include "server/physics/world.hpp"

#include <algorithm>
#include <numbers>
#include <optional>
#include <utility>

#include <box2d/b2_body.h>
#include <box2d/b2_circle_shape.h>
#include <box2d/b2_contact.h>
#include <box2d/b2_fixture.h>
#include <box2d/b2_polygon_shape.h>
#include <box2d/b2_timer.h>
#include <box2d/b2_world.h>
#include <box2d/b2_world_callbacks.h>

#include "server/physics/contact_listener.hpp"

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
constexpr float kMaxAngle = 128;  // Up to here a float is good to 1/65536 of a radian.

// Box2D has contacts only where one body is dynamic. So a sensor that is fixed or driven is dynamic too, with
// no gravity, and a mass that no joint can move.
constexpr float kImmovableMass = 1e15F;

static_assert(kMaxPartVertices <= b2_maxPolygonVertices);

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
    if (is_fixed(*a) && is_fixed(*b)) return false;
    for (b2Fixture* fixture : {a, b}) {
      if (!is_fixed(*fixture)) crowding += 2 * fixture->GetBody()->GetUserData().pointer++ + 1;
    }
    return true;
  }

  std::size_t crowding = 0;
};

PhysicsWorld::PhysicsWorld(Vec2 gravity)
    : counter_{std::make_unique<ContactCounter>()},
      table_{std::make_unique<BodyTable>()},
      listener_{std::make_unique<ContactListener>(*table_)} {
  [[maybe_unused]] static const bool kTableIsFilled = cause_first_contact();
  world_ = std::make_unique<b2World>(to_box2d(gravity));
  world_->SetContactFilter(counter_.get());
  world_->SetAutoClearForces(false);  // No force is ever applied, which saves a walk over all bodies.
}

PhysicsWorld::~PhysicsWorld() = default;

b2Body& PhysicsWorld::body_of(BodyId id) const { return *table_->bodies[raw(id)]; }

BodyId PhysicsWorld::add(const Hull& hull, const BodySpec& spec) {
  if (free_ids_.empty()) {
    free_ids_.push_back(static_cast<BodyId>(table_->bodies.size()));
    table_->bodies.push_back(nullptr);
    table_->facts.emplace_back();
  }
  const BodyId id = free_ids_.back();
  free_ids_.pop_back();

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
  b2Body* body = world_->CreateBody(&definition);
  unyielding_bodies_ += definition.type == b2_dynamicBody ? 0 : 1;
  has_layers_ = has_layers_ || spec.passes != 0;

  b2FixtureDef fixture;  // With no density, so that Box2D works out no mass of its own.
  fixture.userData.pointer = raw(id);
  fixture.friction = static_cast<float>(spec.friction);
  fixture.restitution = static_cast<float>(spec.bounce);
  fixture.isSensor = spec.sensor;
  fixture.filter.categoryBits = static_cast<uint16>(1U << spec.layer);  // No bit for kEveryLayer.
  fixture.filter.maskBits = spec.passes;
  fixture.filter.groupIndex = spec.fixed ? kFixedGroup : 0;
  add_fixtures(*body, hull, fixture);

  const bool is_immovable = spec.sensor && !is_free;
  const b2MassData mass{is_immovable ? kImmovableMass : static_cast<float>(hull.area * spec.density),
                        {0, 0},
                        is_immovable ? kImmovableMass : static_cast<float>(hull.polar_moment * spec.density)};
  body->SetMassData(&mass);
  table_->bodies[raw(id)] = body;
  table_->facts[raw(id)] = {spec.label, is_free, mass.mass, mass.I, static_cast<float>(hull.radius)};
  return id;
}

void PhysicsWorld::remove(BodyId id) {
  if (joints_) joints_->forget(id);
  b2Body* body = std::exchange(table_->bodies[raw(id)], nullptr);
  free_ids_.push_back(id);
  // Box2D wakes only those that it has seen touch, and in a restored world it has not looked at sleepers.
  for (b2ContactEdge* edge = body->GetContactList(); edge != nullptr; edge = edge->next) {
    edge->other->SetAwake(true);
  }
  unyielding_bodies_ -= body->GetType() == b2_dynamicBody ? 0 : 1;
  world_->DestroyBody(body);
}

void PhysicsWorld::set_joints(std::span<const JointSpec> joints) {
  if (!joints_) joints_ = std::make_unique<JointTable>(*world_, *table_);
  listener_->joints = joints_.get();
  joints_->set(joints);
}

double PhysicsWorld::joint_force(std::size_t index) const { return joints_->force_of(index); }

void PhysicsWorld::watch_touches(bool solids) {
  listener_->watches_sensors = true;
  listener_->watches_solids = solids;
}

std::span<const BodyTouch> PhysicsWorld::touches_begun() const { return listener_->began; }
std::span<const BodyPair> PhysicsWorld::touches_ended() const { return listener_->ended; }
std::span<const BodyPair> PhysicsWorld::touching() const { return listener_->touching; }

void PhysicsWorld::restore_touching(std::vector<BodyPair> pairs) {
  std::ranges::sort(pairs);
  listener_->touching = std::move(pairs);
}

void PhysicsWorld::step() {
  // A worker's rooms do not fit the cache, and Box2D follows linked lists, which miss it one item at a time.
  // Asking for all of them at once saves a busy server 4% of its time.
  for (const b2Body* body : table_->bodies) {
    if (body != nullptr) prefetch(body);
  }
  for (const b2Contact* contact : last_contacts_) prefetch(contact);

  if (joints_) joints_->prepare_step();
  const bool is_swept = contacts() <= kMaxSweptContacts;
  const bool is_watched = listener_->watches_sensors;
  const bool has_excuses = has_layers_ || (joints_ && joints_->excuses_any());
  world_->SetContinuousPhysics(is_swept &&
                               unyielding_bodies_ > 0);  // Else it walks everything to find nothing.
  world_->SetContactListener(is_watched || has_excuses ? listener_.get() : nullptr);
  if (is_watched || !is_swept) note_departures();
  if (is_watched) listener_->began.clear();
  world_->Step(kStepSeconds, kVelocityIterations, kPositionIterations);
  if (!is_swept) {
    for (b2Body* wall : walls_) put_back_from(*wall);
  }
  if (is_watched) listener_->end_step(world_->GetContactList());

  last_contacts_.clear();
  for (const b2Contact* contact = world_->GetContactList(); contact != nullptr; contact = contact->GetNext())
    last_contacts_.push_back(contact);
}

void PhysicsWorld::note_departures() {
  walls_.clear();
  for (b2Body* body = world_->GetBodyList(); body != nullptr; body = body->GetNext()) {
    if (body->GetFixtureList() == nullptr) continue;
    if (body->GetType() == b2_staticBody) walls_.push_back(body);
    BodyFacts& facts = table_->facts[raw(BodyTable::id_of(*body->GetFixtureList()))];
    facts.departure = BodyPosture::of(*body);
    facts.was_asleep = body->GetType() == b2_staticBody || !body->IsAwake();
  }
}

// By the end of a step, Box2D has a contact for every part whose way came near the wall.
void PhysicsWorld::put_back_from(b2Body& wall) {
  for (b2ContactEdge* edge = wall.GetContactList(); edge != nullptr; edge = edge->next) {
    b2Body& body = *edge->other;
    b2Fixture* part = edge->contact->GetFixtureA();
    b2Fixture* fixed = edge->contact->GetFixtureB();
    if (part->GetBody() == &wall) std::swap(part, fixed);
    const BodyPosture& departure = table_->facts_of(*part).departure;
    if (departure == BodyPosture::of(body) || part->IsSensor() || !listener_->may_touch(*part, *fixed))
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

std::size_t PhysicsWorld::contacts() const { return static_cast<std::size_t>(world_->GetContactCount()); }

void PhysicsWorld::find_contacts() {
  // The only other way in is a step of no length, which would also collide every pair.
  const_cast<b2ContactManager&>(world_->GetContactManager()).FindNewContacts();
}

std::size_t PhysicsWorld::contacts_of(BodyId id) const { return count_contacts(body_of(id)); }

std::size_t PhysicsWorld::count_crowding() {
  counter_->crowding = largest_crowd_ = 0;
  for (b2Body* body = world_->GetBodyList(); body != nullptr; body = body->GetNext()) {
    if (body->GetFixtureList() == nullptr || is_fixed(*body->GetFixtureList())) continue;
    const std::size_t count = count_contacts(*body);
    body->GetUserData().pointer = count;
    counter_->crowding += count * count;
    largest_crowd_ = std::max(largest_crowd_, count);
  }
  return counter_->crowding;
}

bool PhysicsWorld::remove_if_crowding(BodyId id, std::size_t most) {
  b2Body& body = body_of(id);
  if (is_fixed(*body.GetFixtureList())) return false;
  bool is_crowding = body.GetUserData().pointer > most;
  for (b2ContactEdge* edge = body.GetContactList(); edge != nullptr; edge = edge->next) {
    is_crowding = is_crowding || edge->other->GetUserData().pointer > most;
  }
  if (!is_crowding) return false;
  for (b2ContactEdge* edge = body.GetContactList(); edge != nullptr; edge = edge->next) {
    std::uintptr_t& count = edge->other->GetUserData().pointer;
    count -= count > 0 ? 1 : 0;
  }
  remove(id);
  return true;
}

std::size_t PhysicsWorld::most_crowding() const { return counter_->crowding; }

Motion PhysicsWorld::read(BodyId id) {
  b2Body* body = &body_of(id);
  if (std::abs(body->GetAngle()) > kMaxAngle) {
    body->SetTransform(body->GetPosition(),
                       static_cast<float>(std::remainder(double{body->GetAngle()}, 2 * std::numbers::pi)));
    if (joints_) joints_->remake(id);
  }
  const b2Vec2 position = body->GetPosition();
  const b2Vec2 linear = body->GetLinearVelocity();
  return {{{position.x, position.y}, body->GetAngle()},
          {{linear.x, linear.y}, body->GetAngularVelocity()},
          body->GetType() == b2_staticBody || !body->IsAwake()};
}

void PhysicsWorld::set_velocity(BodyId id, const Velocity& velocity) {
  b2Body* body = &body_of(id);
  body->SetLinearVelocity(to_box2d(velocity.linear));
  body->SetAngularVelocity(static_cast<float>(velocity.spin));
}

void PhysicsWorld::set_gravity_scale(BodyId id, double scale) {
  body_of(id).SetGravityScale(static_cast<float>(scale));
  wake(id);
}

void PhysicsWorld::wake(BodyId id) { body_of(id).SetAwake(true); }

void PhysicsWorld::drive(BodyId id, const Pose& target) {
  const b2Body& body = body_of(id);
  const double turn = std::remainder(target.angle - body.GetAngle(), 2 * std::numbers::pi);
  set_velocity(
      id, {(target.position - from_box2d(body.GetPosition())) * kTicksPerSecond, turn * kTicksPerSecond});
}

}  // namespace kerf
