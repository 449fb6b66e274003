#include "server/game/simulation/joint_store.hpp"

#include <algorithm>
#include <numbers>
#include <utility>

#include "server/aiming/paths.hpp"
#include "server/game/allowed.hpp"
#include "server/game/simulation/spatial_queries.hpp"

namespace kerf {
namespace {

// A joint that cannot be met, such as one that ties a lift's load to the floor, breaks once it is this many
// metres out. That is twice what a body can move in a step.
constexpr double kTearingGap = 4;

double inverse_mass_of(const FragmentEntry* entry) {
  return entry == nullptr || entry->info.anchored ? 0 : 1 / entry->mass;
}

Vec2 turned_by(Vec2 v, double angle) { return Placement{{{}, angle}, {}}.to_world(v); }

/// How far the ends are from where the joint allows them.
double gap_of(const Joint& terms, Vec2 apart, Vec2 axis) {
  const auto beyond = [](double value, Range range) {
    return std::max(range.low - value, value - range.high);
  };
  if (terms.kind == JointKind::kRope) return length(apart) - *terms.length;
  if (terms.kind == JointKind::kSpring) return terms.limits ? beyond(length(apart), *terms.limits) : 0;
  if (terms.kind != JointKind::kSlider) return length(apart);
  const double travel = apart.x * axis.x + apart.y * axis.y;
  return std::max(length(apart - axis * travel), terms.limits ? beyond(travel, *terms.limits) : 0);
}

}  // namespace

JointInfo JointEntry::info() const {
  JointInfo info{id,
                 terms.kind,
                 terms.name,
                 terms.colour,
                 terms.uncuttable || terms.kind != JointKind::kRope,
                 a,
                 b,
                 static_cast<std::int32_t>(std::lround(*terms.length * kGridPerMetre))};
  if (terms.kind == JointKind::kSlider) {
    const Range travel = terms.limits.value_or(Range{-2, 2});
    info.rail_from = nearest_on_grid(to_metres(b.at) + terms.axis * travel.low);
    info.rail_to = nearest_on_grid(to_metres(b.at) + terms.axis * travel.high);
  }
  return info;
}

std::size_t holder_among(std::span<const Shape* const> shapes, Point point) {
  const auto holds = [point](const Shape* shape) { return locate(*shape, point) != Whereabouts::kOutside; };
  auto holder = std::ranges::find_if(shapes, holds);
  if (holder == shapes.end()) {
    holder = std::ranges::min_element(
        shapes, {}, [point](const Shape* shape) { return distance_to_rim(*shape, to_metres(point)); });
  }
  return holder - shapes.begin();
}

bool JointStore::is_held(const JointEntry& joint) const {
  const auto holds = [this](FragmentId id) {
    return id == FragmentId::kNone || fragments_.live(id) != nullptr;
  };
  return holds(joint.a.fragment) && holds(joint.b.fragment);
}

const JointEntry* JointStore::live(JointId id) const {
  const auto found = std::ranges::lower_bound(entries_, id, {}, &JointEntry::id);
  return found != entries_.end() && found->id == id && is_held(*found) ? &*found : nullptr;
}

Placement JointStore::placement_of(const JointEnd& end) const {
  const FragmentEntry* entry = fragments_.find(end.fragment);
  return entry == nullptr ? Placement{{}, {}} : Placement{entry->motion.pose, entry->info.centre};
}

PosedJoint JointStore::posed(const JointEntry& joint) const {
  return pose_joint(joint.info(), placement_of(joint.a), placement_of(joint.b), arena_.gravity);
}

JointId JointStore::add(const Joint& terms, const FragmentEntry* a, const FragmentEntry* b) {
  if (entries_.size() == kMaxJoints) drop_orphans();
  if (entries_.size() == kMaxJoints) return JointId::kNone;
  const auto end_on = [](const FragmentEntry* entry, Vec2 at) {
    if (entry == nullptr) return JointEnd{FragmentId::kNone, nearest_on_grid(at)};
    return JointEnd{entry->info.id,
                    nearest_on_grid(Placement{entry->motion.pose, entry->info.centre}.to_material(at))};
  };
  const auto angle_of = [](const FragmentEntry* entry) {
    return entry == nullptr ? 0 : entry->motion.pose.angle;
  };
  const Vec2 b_at = has_two_points(terms.kind) ? terms.b_at : terms.a_at;
  const double inverse_mass = inverse_mass_of(a) + inverse_mass_of(b);
  JointEntry& joint = entries_.emplace_back(
      JointEntry{JointId{next_id_++}, terms, end_on(a, terms.a_at), end_on(b, b_at),
                 angle_of(a) - angle_of(b), inverse_mass > 0 ? 1 / inverse_mass : 0, changes_.tick});
  const double distance = length(b_at - terms.a_at);
  joint.terms.length =
      std::max(terms.length.value_or(distance), terms.kind == JointKind::kRope ? distance : 0);
  joint.terms.axis = turned_by(terms.axis * (1 / length(terms.axis)), -angle_of(b));
  wake(joint);
  return joint.id;
}

void JointStore::wake(const JointEntry& joint) {
  is_physics_stale_ = true;
  for (const FragmentId id : {joint.a.fragment, joint.b.fragment}) {
    const FragmentEntry* entry = fragments_.live(id);
    if (entry != nullptr && entry->body != BodyId::kNone) world_.wake(entry->body);
  }
}

void JointStore::remove(JointGone gone) {
  const auto found = std::ranges::find(entries_, gone.id, &JointEntry::id);
  if (found == entries_.end()) return;
  if (gone.reason != JointEnding::kCut)
    gone.at = nearest_on_grid(placement_of(found->a).to_world(to_metres(found->a.at)));
  if (found->is_announced) report_.gone.push_back(gone);
  for (const FragmentId id : {found->a.fragment, found->b.fragment}) {
    if (FragmentEntry* entry = fragments_.live(id))
      entry->jointed = false;  // Until drop_orphans looks again.
  }
  wake(*found);
  entries_.erase(found);
}

void JointStore::set_motor(JointId id, const Motor& motor) {
  const auto found = std::ranges::find(entries_, id, &JointEntry::id);
  if (found == entries_.end()) return;
  if (found->terms.kind != JointKind::kHinge && found->terms.kind != JointKind::kSlider) return;
  found->terms.motor = motor;
  wake(*found);
}

void JointStore::follow_cut(const FragmentEntry& parent, std::span<const Shape* const> shapes,
                            std::span<const FragmentId> pieces) {
  for (JointEntry& joint : entries_) {
    for (JointEnd* end : {&joint.a, &joint.b}) {
      if (end->fragment != parent.info.id) continue;
      // If debris holds it, the end stays with the dead parent, and drop_orphans removes the joint.
      const FragmentId holder = pieces[holder_among(shapes, end->at)];
      if (holder != FragmentId::kNone) end->fragment = holder;
      joint.has_changed = is_physics_stale_ = true;
    }
  }
}

void JointStore::drop_orphans() {
  for (std::size_t i = entries_.size(); i-- > 0;) {
    if (!is_held(entries_[i])) remove({entries_[i].id, JointEnding::kRemoved});
  }
  for (const JointEntry& joint : entries_) {
    for (const FragmentId id : {joint.a.fragment, joint.b.fragment}) {
      if (FragmentEntry* entry = fragments_.live(id)) entry->jointed = true;
    }
  }
}

JointSpec JointStore::spec_of(const JointEntry& joint) const {
  const auto body_and_arm = [this](const JointEnd& end) {
    const FragmentEntry* entry = fragments_.live(end.fragment);
    if (entry == nullptr) return std::pair{BodyId::kNone, to_metres(end.at)};
    return std::pair{entry->body, to_metres(end.at) - to_metres(entry->info.centre)};
  };
  const Joint& terms = joint.terms;
  const auto [a, a_arm] = body_and_arm(joint.a);
  const auto [b, b_arm] = body_and_arm(joint.b);
  const Motor motor = terms.motor.value_or(Motor{0, 0});
  const double rate = terms.kind == JointKind::kSpring ? 2 * std::numbers::pi * terms.frequency : 0;
  return {.id = joint.id,
          .kind = terms.kind,
          .a = a,
          .b = b,
          .a_arm = a_arm,
          .b_arm = b_arm,
          .length = terms.kind == JointKind::kRope ? std::max(*terms.length, allowed::kShortestRope)
                                                   : *terms.length,
          .axis = terms.axis,
          .rest_angle = joint.rest_angle,
          .limits = terms.limits,
          .motor_speed = motor.speed,
          .motor_force = motor.force,
          .stiffness = joint.spring_mass * rate * rate,
          .damping = 2 * joint.spring_mass * terms.damping * rate,
          .collide = terms.collide.value_or(has_two_points(terms.kind))};
}

void JointStore::update_physics() {
  drop_orphans();
  if (!std::exchange(is_physics_stale_, false)) return;
  std::vector<JointSpec> specs;
  specs.reserve(entries_.size());
  for (const JointEntry& joint : entries_) specs.push_back(spec_of(joint));
  world_.set_joints(specs);
}

std::vector<PosedJoint> JointStore::break_overloaded() {
  std::vector<PosedJoint> broken;
  for (std::size_t i = 0; i < entries_.size(); ++i) {
    const JointEntry& joint = entries_[i];
    const Placement b = placement_of(joint.b);
    const Vec2 apart =
        placement_of(joint.a).to_world(to_metres(joint.a.at)) - b.to_world(to_metres(joint.b.at));
    const bool is_overloaded = joint.terms.break_force > 0 && world_.joint_force(i) > joint.terms.break_force;
    if (is_overloaded ||
        gap_of(joint.terms, apart, b.to_world(joint.terms.axis) - b.to_world({})) > kTearingGap) {
      broken.push_back(posed(joint));
    }
  }
  for (const PosedJoint& joint : broken) remove({joint.info.id, JointEnding::kBroken});
  return broken;
}

void JointStore::spare_tethered(std::vector<FragmentId>& strays) const {
  const auto is_stray = [&](FragmentId id) { return std::ranges::binary_search(strays, id); };
  for (std::size_t before = 0; before != strays.size();) {
    before = strays.size();
    for (const JointEntry& joint : entries_) {
      if (is_stray(joint.a.fragment) == is_stray(joint.b.fragment)) continue;
      const FragmentId id = is_stray(joint.a.fragment) ? joint.a.fragment : joint.b.fragment;
      if (!is_out_of_world(*fragments_.live(id))) std::erase(strays, id);
    }
  }
}

void JointStore::end_tick(StateHash& hash) {
  if (next_id_ == 1) return;
  hash.add(next_id_);
  for (JointEntry& joint : entries_) {
    if (std::exchange(joint.has_changed, false)) report_.joints.push_back(joint.info());
    joint.is_announced = true;
    hash.add(raw(joint.id), raw(joint.terms.kind));
    hash.add(raw(joint.a.fragment), raw(joint.b.fragment));
    hash.add_point(joint.a.at);
    hash.add_point(joint.b.at);
    hash.add_real(*joint.terms.length);
    if (!joint.terms.motor) continue;
    hash.add_real(joint.terms.motor->speed);
    hash.add_real(joint.terms.motor->force);
  }
}

void JointStore::restore(std::vector<JointEntry> entries, JointId next_id) {
  entries_ = std::move(entries);
  next_id_ = raw(next_id);
  is_physics_stale_ = !entries_.empty();
}

}  // namespace kerf
