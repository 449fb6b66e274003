#include "server/physics/world.hpp"

#include <algorithm>
#include <numbers>
#include <utility>

#include <box2d/b2_body.h>
#include <box2d/b2_contact.h>
#include <box2d/b2_fixture.h>
#include <box2d/b2_polygon_shape.h>
#include <box2d/b2_timer.h>
#include <box2d/b2_world.h>
#include <box2d/b2_world_callbacks.h>

#include "protocol/system/prefetch.hpp"
#include "server/physics/body_factory.hpp"
#include "server/physics/contact_listener.hpp"
#include "server/physics/flight.hpp"
#include "server/physics/polygon_contact.hpp"
#include "server/physics/wall_guard.hpp"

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

float without_whole_turns(float angle) {
  return static_cast<float>(std::remainder(double{angle}, 2 * std::numbers::pi));
}

Motion motion_of(const FlightState& state) {
  return {{from_box2d(state.posture.position), state.posture.angle},
          {from_box2d(state.velocity), state.spin}};
}

// The only other way in is a step of no length, which would also collide every pair.
void find_new_contacts(b2World& world) {
  const_cast<b2ContactManager&>(world.GetContactManager()).FindNewContacts();
}

std::size_t count_contacts(const b2Body& body) {
  std::size_t count = 0;
  for (const b2ContactEdge* edge = body.GetContactList(); edge != nullptr; edge = edge->next) ++count;
  return count;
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

PhysicsWorld::PhysicsWorld(Vec2 gravity, Shortcuts shortcuts)
    : counter_{std::make_unique<ContactCounter>()},
      table_{std::make_unique<BodyTable>()},
      listener_{std::make_unique<ContactListener>(*table_)} {
  register_polygon_contact();
  if (shortcuts == Shortcuts::kTaken) flight_ = std::make_unique<Flight>(*table_, to_box2d(gravity));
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

  const b2MassData mass = mass_of(hull, spec);
  table_->facts[raw(id)] = {spec.label, !spec.fixed && !spec.driven, mass.mass, mass.I,
                            static_cast<float>(hull.radius)};
  has_layers_ = has_layers_ || spec.passes != 0;
  if (!flight_ || !Flight::may_fly(spec)) make_body(id, hull, spec);
  if (flight_) {
    flight_->add(id, hull, spec);
    recipes_.resize(table_->bodies.size());
    recipes_[raw(id)] = {&hull, spec};
  }
  return id;
}

void PhysicsWorld::make_body(BodyId id, const Hull& hull, const BodySpec& spec) {
  b2Body* body = table_->bodies[raw(id)] = create_body(*world_, id, hull, spec);
  unyielding_bodies_ += body->GetType() == b2_dynamicBody ? 0 : 1;
}

bool PhysicsWorld::flies(BodyId id) const {
  return id != BodyId::kNone && table_->bodies[raw(id)] == nullptr;
}

void PhysicsWorld::land(BodyId id) {
  Recipe& recipe = recipes_[raw(id)];
  recipe.spec.motion = motion_of(flight_->state_of(id));
  make_body(id, *recipe.hull, recipe.spec);
}

void PhysicsWorld::land_all() {
  if (flight_) find_contacts();  // Without shortcuts it would change the order of older versions' contacts.
}

void PhysicsWorld::remove(BodyId id) {
  if (joints_) joints_->forget(id);
  b2Body* body = std::exchange(table_->bodies[raw(id)], nullptr);
  free_ids_.push_back(id);
  if (flight_) flight_->remove(id);
  if (body == nullptr) return;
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
  if (flight_) flight_->set_joints(joints);
  for (const JointSpec& joint : joints) {
    for (const BodyId id : {joint.a, joint.b}) {
      if (flies(id)) land(id);
    }
  }
  joints_->set(joints);
  has_joints_ = !joints.empty();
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

// Returns whether the step needs continuous collision.
bool PhysicsWorld::step_flyers() {
  const Flight::Plan& plan = flight_->plan(listener_->watches_solids);
  for (const BodyId id : plan.taking_off)
    world_->DestroyBody(std::exchange(table_->bodies[raw(id)], nullptr));
  for (const BodyId id : plan.landing) land(id);
  if (!plan.landing.empty()) find_new_contacts(*world_);
  flight_->advance();
  // The wall guard knows nothing of bounces, touches or joints, so it is only for piles, where it pays.
  return plan.nears_wall_fast || contacts() < shortcut::kContactsOfAPile || has_joints_ ||
         listener_->watches_sensors;
}

void PhysicsWorld::step() {
  for (const ByteView memory : step_memory_) os::prefetch(memory.data(), memory.size());
  if (joints_) joints_->prepare_step();
  const bool needs_sweep = !flight_ || step_flyers();
  const bool is_swept = needs_sweep && contacts() <= kMaxSweptContacts;
  const bool is_watched = listener_->watches_sensors;
  const bool has_excuses = has_layers_ || (joints_ && joints_->excuses_any());
  world_->SetContinuousPhysics(is_swept &&
                               unyielding_bodies_ > 0);  // Else it walks everything to find nothing.
  world_->SetContactListener(is_watched || has_excuses ? listener_.get() : nullptr);
  if (is_watched || !is_swept) note_departures();
  if (is_watched) listener_->began.clear();
  const QuickContacts quick{flight_ != nullptr};
  if (!flight_ || world_->GetBodyCount() > 0)
    world_->Step(kStepSeconds, kVelocityIterations, kPositionIterations);
  if (!is_swept) {
    for (b2Body* wall : walls_) put_back_from(*wall, *table_, *listener_);
  }
  if (is_watched) listener_->end_step(world_->GetContactList());
  // Box2D uses freed memory again, so an old list is still mostly right.
  constexpr std::uint32_t kStepsPerListing = 8;
  if (contacts() < shortcut::kContactsOfAPile || ++steps_ % kStepsPerListing == 0) list_memory();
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

std::size_t PhysicsWorld::contacts() const { return static_cast<std::size_t>(world_->GetContactCount()); }

void PhysicsWorld::find_contacts() {
  for (const BodyId id : flight_ ? flight_->flyers() : std::vector<BodyId>{}) {
    land(id);
    flight_->hold(id);
  }
  find_new_contacts(*world_);
}

std::size_t PhysicsWorld::contacts_of(BodyId id) const { return flies(id) ? 0 : count_contacts(body_of(id)); }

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
  if (flies(id)) return false;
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
  b2Body* body = table_->bodies[raw(id)];
  if (body == nullptr) {
    FlightState& state = flight_->state_of(id);
    if (std::abs(state.posture.angle) > kMaxAngle)
      state.posture.angle = without_whole_turns(state.posture.angle);
    return motion_of(state);
  }
  if (std::abs(body->GetAngle()) > kMaxAngle) {
    body->SetTransform(body->GetPosition(), without_whole_turns(body->GetAngle()));
    if (joints_) joints_->remake(id);
  }
  const b2Vec2 position = body->GetPosition();
  const b2Vec2 linear = body->GetLinearVelocity();
  return {{{position.x, position.y}, body->GetAngle()},
          {{linear.x, linear.y}, body->GetAngularVelocity()},
          body->GetType() == b2_staticBody || !body->IsAwake()};
}

void PhysicsWorld::set_velocity(BodyId id, const Velocity& velocity) {
  if (flies(id)) {
    FlightState& state = flight_->state_of(id);
    state = {state.posture, to_box2d(velocity.linear), static_cast<float>(velocity.spin)};
    return;
  }
  b2Body* body = &body_of(id);
  body->SetLinearVelocity(to_box2d(velocity.linear));
  body->SetAngularVelocity(static_cast<float>(velocity.spin));
}

void PhysicsWorld::set_gravity_scale(BodyId id, double scale) {
  if (flight_) {
    flight_->set_gravity_scale(id, static_cast<float>(scale));
    recipes_[raw(id)].spec.gravity_scale = scale;
  }
  if (!flies(id)) body_of(id).SetGravityScale(static_cast<float>(scale));
  wake(id);
}

void PhysicsWorld::wake(BodyId id) {
  if (!flies(id)) body_of(id).SetAwake(true);
}

void PhysicsWorld::drive(BodyId id, const Pose& target) {
  const b2Body& body = body_of(id);
  const double turn = std::remainder(target.angle - body.GetAngle(), 2 * std::numbers::pi);
  set_velocity(
      id, {(target.position - from_box2d(body.GetPosition())) * kTicksPerSecond, turn * kTicksPerSecond});
}

void PhysicsWorld::prefetch() const {
  // The start of Box2D's world is its allocators, and its end all else that a step reads.
  constexpr std::size_t kEachEndBytes = 640;
  os::prefetch(world_.get(), kEachEndBytes);
  os::prefetch(reinterpret_cast<const char*>(world_.get() + 1) - kEachEndBytes, kEachEndBytes);
  os::prefetch(table_.get());
  os::prefetch(listener_.get());
  os::prefetch(counter_.get());
  os::prefetch_items(free_ids_, table_->bodies);
  if (contacts() < shortcut::kContactsOfAPile) os::prefetch_items(step_memory_);
  if (flight_) flight_->prefetch();
}

// Box2D follows linked lists, which miss the cache one item at a time.
void PhysicsWorld::list_memory() {
  step_memory_.clear();
  const auto note = [this](const auto* object, std::size_t count = 1) {
    step_memory_.emplace_back(reinterpret_cast<const std::uint8_t*>(object), count * sizeof *object);
  };
  for (const b2Body* body = world_->GetBodyList(); body != nullptr; body = body->GetNext()) {
    note(body);
    for (const b2Fixture* part = body->GetFixtureList(); part != nullptr; part = part->GetNext()) {
      note(part);
      note(&part->GetAABB(0), 2);  // Its proxy, which starts with that.
      if (part->GetType() == b2Shape::e_polygon) note(static_cast<const b2PolygonShape*>(part->GetShape()));
    }
  }
  for (const b2Contact* contact = world_->GetContactList(); contact != nullptr; contact = contact->GetNext())
    note(contact);
}

}  // namespace kerf
