#include "server/physics/joint_table.hpp"

#include <algorithm>
#include <map>
#include <numbers>

#include <box2d/b2_distance_joint.h>
#include <box2d/b2_prismatic_joint.h>
#include <box2d/b2_revolute_joint.h>
#include <box2d/b2_weld_joint.h>
#include <box2d/b2_world.h>

#include "server/geometry/disjoint_sets.hpp"

namespace kerf {
namespace {

// Box2D solves one joint at a time, and a light body passes little of each correction on. So a body between
// joints gets at least this share of the heaviest mass that it is connected to.
constexpr float kLeastMassShare = 0.1F;
// Under tension, a body of little inertia twists faster than a step can follow. It gets at least the load's
// mass, times its longest arm, times this many metres.
constexpr float kLeastInertiaLever = 0.1F;
// The same goes for a joint that is far from a small body: its radius of gyration is this share of the arm.
constexpr float kLeastGyration = 0.25F;

// Box2D keeps the ends of a distance joint 5 mm apart, so a ball that flies past its rope's pin would hit it.
struct LeastLength : b2DistanceJoint {
  static void lift(b2Joint& joint) {
    static_cast<b2DistanceJoint&>(joint).*& LeastLength::m_minLength = -1000;
  }
};

// Box2D measures the second body against the first, so `b` goes first.
template <typename Definition>
Definition definition_of(const JointSpec& spec, b2Body* a, b2Body* b) {
  Definition definition;
  definition.bodyA = b;
  definition.bodyB = a;
  definition.localAnchorA = to_box2d(spec.b_arm);
  definition.localAnchorB = to_box2d(spec.a_arm);
  definition.collideConnected = true;  // ContactListener excuses them, so that the budgets count the pair.
  return definition;
}

/// The rest angle, with the whole turns that put the bodies' present angles nearest to their range.
float reference_angle(const JointSpec& spec, const b2Body& a, const b2Body& b) {
  const bool has_range = spec.kind == JointKind::kHinge && spec.limits;
  const double middle = has_range ? (spec.limits->low + spec.limits->high) / 2 : 0;
  const double angle = double{a.GetAngle()} - b.GetAngle();
  return static_cast<float>(angle - middle -
                            std::remainder(angle - spec.rest_angle - middle, 2 * std::numbers::pi));
}

b2Joint* make_distance(b2World& world, const JointSpec& spec, b2Body* a, b2Body* b) {
  auto definition = definition_of<b2DistanceJointDef>(spec, a, b);
  const Range range =
      spec.kind == JointKind::kRope ? Range{0, spec.length} : spec.limits.value_or(Range{0, 1000});
  definition.length = static_cast<float>(spec.length);
  definition.minLength = static_cast<float>(range.low);
  definition.maxLength = static_cast<float>(range.high);
  definition.stiffness = static_cast<float>(spec.stiffness);
  definition.damping = static_cast<float>(spec.damping);
  b2Joint* joint = world.CreateJoint(&definition);
  if (range.low == 0) LeastLength::lift(*joint);
  return joint;
}

b2Joint* make_hinge(b2World& world, const JointSpec& spec, b2Body* a, b2Body* b) {
  auto definition = definition_of<b2RevoluteJointDef>(spec, a, b);
  definition.referenceAngle = reference_angle(spec, *a, *b);
  definition.enableLimit = spec.limits.has_value();
  definition.lowerAngle = static_cast<float>(spec.limits.value_or(Range{}).low);
  definition.upperAngle = static_cast<float>(spec.limits.value_or(Range{}).high);
  definition.enableMotor = spec.motor_force > 0;
  definition.motorSpeed = static_cast<float>(spec.motor_speed);
  definition.maxMotorTorque = static_cast<float>(spec.motor_force);
  return world.CreateJoint(&definition);
}

b2Joint* make_slider(b2World& world, const JointSpec& spec, b2Body* a, b2Body* b) {
  auto definition = definition_of<b2PrismaticJointDef>(spec, a, b);
  definition.localAxisA = to_box2d(spec.axis);
  definition.referenceAngle = reference_angle(spec, *a, *b);
  definition.enableLimit = spec.limits.has_value();
  definition.lowerTranslation = static_cast<float>(spec.limits.value_or(Range{}).low);
  definition.upperTranslation = static_cast<float>(spec.limits.value_or(Range{}).high);
  definition.enableMotor = spec.motor_force > 0;
  definition.motorSpeed = static_cast<float>(spec.motor_speed);
  definition.maxMotorForce = static_cast<float>(spec.motor_force);
  return world.CreateJoint(&definition);
}

b2Joint* make_weld(b2World& world, const JointSpec& spec, b2Body* a, b2Body* b) {
  auto definition = definition_of<b2WeldJointDef>(spec, a, b);
  definition.referenceAngle = reference_angle(spec, *a, *b);
  return world.CreateJoint(&definition);
}

bool stays_slack(const JointSpec& spec, b2Joint& joint) {
  constexpr double kMargin = 0.1;  // Metres. A contact may speed an end up within the step.
  if (spec.kind != JointKind::kRope) return false;
  const b2Vec2 a = joint.GetAnchorA();
  const b2Vec2 b = joint.GetAnchorB();
  const b2Vec2 velocity = joint.GetBodyA()->GetLinearVelocityFromWorldPoint(a) -
                          joint.GetBodyB()->GetLinearVelocityFromWorldPoint(b);
  return (a - b).Length() + 2.0 * velocity.Length() / kTicksPerSecond + kMargin < spec.length;
}

b2Body* make_ground(b2World& world) {
  const b2BodyDef definition;
  return world.CreateBody(&definition);
}

}  // namespace

JointTable::JointTable(b2World& world, const BodyTable& table)
    : world_{world}, table_{table}, ground_{make_ground(world)} {}

b2Joint* JointTable::make(const JointSpec& spec) {
  if (!table_.facts[raw(spec.a)].is_free && !table_.facts[raw(spec.b)].is_free) return nullptr;
  b2Body* a = spec.a == BodyId::kNone ? ground_ : table_.bodies[raw(spec.a)];
  b2Body* b = spec.b == BodyId::kNone ? ground_ : table_.bodies[raw(spec.b)];
  if (spec.kind == JointKind::kHinge) return make_hinge(world_, spec, a, b);
  if (spec.kind == JointKind::kSlider) return make_slider(world_, spec, a, b);
  if (spec.kind == JointKind::kWeld) return make_weld(world_, spec, a, b);
  return make_distance(world_, spec, a, b);
}

void JointTable::destroy(Slot& slot) {
  if (slot.joint != nullptr) world_.DestroyJoint(std::exchange(slot.joint, nullptr));
}

void JointTable::set(std::span<const JointSpec> specs) {
  std::vector<Slot> slots;
  excused_.clear();
  for (const JointSpec& spec : specs) {
    const auto old = std::ranges::find(slots_, spec.id, [](const Slot& slot) { return slot.spec.id; });
    const bool is_kept = old != slots_.end() && old->joint != nullptr && old->spec == spec;
    slots.push_back({spec, is_kept ? std::exchange(old->joint, nullptr) : make(spec)});
    slots.back().is_slack = slots.back().joint != nullptr && stays_slack(spec, *slots.back().joint);
    if (!spec.collide) excused_.emplace_back(std::minmax(spec.a, spec.b));
  }
  for (Slot& slot : slots_) destroy(slot);
  slots_ = std::move(slots);
  std::erase_if(excused_, [](const auto& pair) { return pair.first == BodyId::kNone; });
  std::ranges::sort(excused_);
  balance_masses();
}

void JointTable::prepare_step() {
  bool has_changed = false;
  for (Slot& slot : slots_) {
    if (slot.joint == nullptr) continue;
    const bool is_slack = stays_slack(slot.spec, *slot.joint);
    has_changed |= std::exchange(slot.is_slack, is_slack) != is_slack;
    // Box2D puts a body to sleep under 1 cm/s and 2° a second, and a slow motor would then stop for good.
    if (slot.spec.motor_force > 0 && slot.spec.motor_speed != 0) {
      for (b2Body* body : {slot.joint->GetBodyA(), slot.joint->GetBodyB()}) body->SetAwake(true);
    }
  }
  if (has_changed) balance_masses();
}

void JointTable::forget(BodyId body) {
  for (Slot& slot : slots_) {
    if (slot.spec.a == body || slot.spec.b == body) destroy(slot);
  }
  std::erase(balanced_, body);
}

void JointTable::remake(BodyId body) {
  for (Slot& slot : slots_) {
    if (slot.joint == nullptr || (slot.spec.a != body && slot.spec.b != body)) continue;
    destroy(slot);
    slot.joint = make(slot.spec);
  }
}

double JointTable::force_of(std::size_t index) const {
  const b2Joint* joint = slots_[index].joint;
  return joint == nullptr ? 0 : length(from_box2d(joint->GetReactionForce(kTicksPerSecond)));
}

bool JointTable::excuses(BodyId a, BodyId b) const {
  return std::ranges::binary_search(excused_, std::pair<BodyId, BodyId>{std::minmax(a, b)});
}

void JointTable::set_mass(BodyId id, float mass, float inertia) {
  const b2MassData data{mass, {0, 0}, inertia};
  table_.bodies[raw(id)]->SetMassData(&data);
}

void JointTable::balance_masses() {
  struct Jointed {
    int joints = 0;
    float longest_arm = 0;
  };
  const auto facts = [this](BodyId id) -> const BodyFacts& { return table_.facts[raw(id)]; };
  std::map<BodyId, Jointed> jointed;
  exact::DisjointSets groups;
  groups.reset(table_.bodies.size());
  for (const auto& [spec, joint, is_slack] : slots_) {
    if (joint == nullptr || is_slack) continue;
    for (const auto& [id, arm] : {std::pair{spec.a, spec.a_arm}, std::pair{spec.b, spec.b_arm}}) {
      if (!facts(id).is_free) continue;
      Jointed& body = jointed[id];
      ++body.joints;
      body.longest_arm = std::max(body.longest_arm, static_cast<float>(length(arm)));
    }
    if (facts(spec.a).is_free && facts(spec.b).is_free) groups.unite(raw(spec.a), raw(spec.b));
  }
  std::vector<float> heaviest(table_.bodies.size());
  for (const auto& [id, body] : jointed) {
    float& load = heaviest[groups.find(raw(id))];
    load = std::max(load, facts(id).mass);
  }

  for (const BodyId id : std::exchange(balanced_, {})) set_mass(id, facts(id).mass, facts(id).inertia);
  for (const auto& [id, body] : jointed) {
    const float load = heaviest[groups.find(raw(id))];
    const bool carries = body.joints > 1 && load > facts(id).mass;
    const float mass = std::max(facts(id).mass, carries ? load * kLeastMassShare : 0);
    const float gyration = body.longest_arm * kLeastGyration;
    set_mass(id, mass,
             std::max({facts(id).inertia * (mass / facts(id).mass), mass * gyration * gyration,
                       carries ? load * body.longest_arm * kLeastInertiaLever : 0}));
    balanced_.push_back(id);
  }
}

}  // namespace kerf
