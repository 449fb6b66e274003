#include "server/game/simulation/saved_mechanics.hpp"

#include <algorithm>

#include "server/aiming/paths.hpp"
#include "server/game/allowed.hpp"
#include "server/game/arena_check.hpp"
#include "server/game/mechanics_check.hpp"
#include "server/game/mechanics_format.hpp"

namespace kerf {
namespace {

constexpr std::string_view kSavedJoint = "a saved joint";

flatbuffers::Offset<stored_match::Extra> write_extra(flatbuffers::FlatBufferBuilder& builder,
                                                     const FragmentEntry& entry) {
  const auto name = builder.CreateString(entry.name);
  if (!entry.drive) return stored_match::CreateExtra(builder, raw(entry.info.id), name, entry.gravity_scale);
  const auto& [path, start, since] = *entry.drive;
  const stored_mechanics::Twin at{start.position.x, start.position.y};
  return stored_match::CreateExtra(builder, raw(entry.info.id), name, entry.gravity_scale,
                                   write_path(builder, path), &at, start.angle, since);
}

JointEnd joint_end_from(const stored_match::JointEnd& saved, const FragmentStore& store) {
  const JointEnd end{FragmentId{saved.fragment()}, {saved.at().x(), saved.at().y()}};
  if (!in_range(end.at) || end.fragment >= store.next_id())
    refuse_value(kSavedJoint, "has an end out of range");
  return end;
}

void restore_joints(const stored_match::Match& saved, Field& field) {
  check_number(saved.next_joint(), {1, 1U << 31}, "the saved match's next joint");
  std::vector<JointEntry> joints;
  const flatbuffers::uoffset_t count = saved.joints() ? saved.joints()->size() : 0;
  check_count(count, kMaxJoints, "the saved joints");
  for (flatbuffers::uoffset_t i = 0; i < count; ++i) {
    const stored_match::Joint& kept = *saved.joints()->Get(i);
    if (kept.id() <= (i == 0 ? 0 : raw(joints.back().id)) || kept.id() >= saved.next_joint()) {
      refuse_value(kSavedJoint, "is out of order");
    }
    JointEntry& joint = joints.emplace_back(JointEntry{JointId{kept.id()}, read_joint(*kept.terms())});
    joint.a = joint_end_from(*kept.a(), field.store());
    joint.b = joint_end_from(*kept.b(), field.store());
    joint.rest_angle = kept.rest_angle();
    joint.spring_mass = kept.spring_mass();
    joint.born = kept.born();
    check_joint(joint.terms, kSavedJoint);
    check_field(length(joint.terms.axis), {0.999, 1.001}, kSavedJoint, "axis");
    check_field(joint.rest_angle, {-1e7, 1e7}, kSavedJoint, "angle");
    check_field(joint.spring_mass, {0, 1e8}, kSavedJoint, "mass");
    if (!joint.terms.length) refuse_value(kSavedJoint, "has no length");
    if (joint.a.fragment != FragmentId::kNone && joint.a.fragment == joint.b.fragment) {
      refuse_value(kSavedJoint, "has both ends on one fragment");
    }
  }
  field.joints().restore(std::move(joints), JointId{saved.next_joint()});
}

}  // namespace

SavedMechanics::SavedMechanics(flatbuffers::FlatBufferBuilder& builder, const Field& field,
                               const WholeStrokes& open) {
  for (const FragmentEntry* entry : field.store().entries()) {
    if (entry->alive() && (!entry->name.empty() || entry->drive || entry->gravity_scale != 1)) {
      extras.push_back(write_extra(builder, *entry));
    }
  }
  for (const JointEntry& joint : field.joints().entries()) {
    const stored_match::JointEnd a{raw(joint.a.fragment), {joint.a.at.x, joint.a.at.y}};
    const stored_match::JointEnd b{raw(joint.b.fragment), {joint.b.at.x, joint.b.at.y}};
    joints.push_back(stored_match::CreateJoint(builder, raw(joint.id), write_joint(builder, joint.terms), &a,
                                               &b, joint.rest_angle, joint.spring_mass, joint.born));
  }
  for (const BodyPair pair : field.world().touching()) touching.emplace_back(pair.low, pair.high);
  for (const WholeStroke& stroke : open.open()) {
    std::vector<stored_match::Vertex> path;
    path.reserve(stroke.path.size());
    for (const Vec2 point : stroke.path)
      path.emplace_back(nearest_on_grid(point).x, nearest_on_grid(point).y);
    strokes.push_back(stored_match::CreateStrokeDirect(builder, raw(stroke.player), &path, stroke.cuts,
                                                       stroke.ropes, stroke.bombs));
  }
}

void restore_extra(const stored_match::Match& saved, FragmentEntry& entry) {
  if (saved.extras() == nullptr) return;
  check_count(saved.extras()->size(), kMaxFragments, "the saved names and paths");
  for (const stored_match::Extra* extra : *saved.extras()) {
    if (extra->id() != raw(entry.info.id)) continue;
    entry.name = read_stored_name(extra->name());
    entry.gravity_scale = extra->gravity_scale();
    check_number(entry.gravity_scale, allowed::kGravityScale, "a saved gravity scale");
    if (extra->path() == nullptr || extra->start() == nullptr) return;
    Drive drive{read_path(*extra->path()),
                {{extra->start()->x(), extra->start()->y()}, extra->start_angle()},
                extra->since()};
    check_pair(drive.start.position, allowed::kCoordinate, "a saved path's", "start");
    check_number(drive.start.angle, allowed::kAngle, "a saved path's angle");
    check_path(drive.path, drive.start.position, "a saved fragment");
    entry.drive = std::make_shared<const Drive>(std::move(drive));
    return;
  }
}

void restore_mechanics(const stored_match::Match& saved, Field& field, WholeStrokes& open) {
  restore_joints(saved, field);
  if (saved.touching() != nullptr) {
    std::vector<BodyPair> pairs;
    for (const stored_match::Touching* pair : *saved.touching()) pairs.push_back({pair->low(), pair->high()});
    field.world().restore_touching(std::move(pairs));
  }
  if (saved.strokes() == nullptr) return;
  check_count(saved.strokes()->size(), kMaxPlayers, "the saved strokes");
  for (const stored_match::Stroke* kept : *saved.strokes()) {
    check_number(kept->path()->size(), {kMinStrokePoints, kMaxWholeStrokePoints}, "a saved stroke's points");
    WholeStroke stroke{PlayerId{kept->player()}, {}, kept->cuts(), kept->ropes(), kept->bombs()};
    if (open.of(stroke.player) != nullptr) refuse_value("a saved stroke", "is there twice");
    for (const stored_match::Vertex* point : *kept->path())
      stroke.path.push_back(to_metres({point->x(), point->y()}));
    open.restore(std::move(stroke));
  }
}

}  // namespace kerf
