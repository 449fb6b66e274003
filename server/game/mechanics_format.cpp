#include "server/game/mechanics_format.hpp"

#include "server/game/allowed.hpp"
#include "server/game/stored_buffer.hpp"

namespace kerf {
namespace {

using stored_mechanics::Twin;

Twin twin_of(Vec2 v) { return {v.x, v.y}; }
Vec2 from_twin(const Twin& twin) { return {twin.x(), twin.y()}; }

}  // namespace

flatbuffers::Offset<stored_mechanics::Joint> write_joint(flatbuffers::FlatBufferBuilder& builder,
                                                         const Joint& joint) {
  const Twin a_at = twin_of(joint.a_at);
  const Twin b_at = twin_of(joint.b_at);
  const Twin axis = twin_of(joint.axis);
  const Twin limits = joint.limits ? Twin{joint.limits->low, joint.limits->high} : Twin{};
  const Twin motor = joint.motor ? Twin{joint.motor->speed, joint.motor->force} : Twin{};
  const auto collide = static_cast<std::int8_t>(joint.collide ? static_cast<int>(*joint.collide) : -1);
  return stored_mechanics::CreateJoint(
      builder, raw(joint.kind), builder.CreateString(joint.name), &a_at, &b_at, joint.length.value_or(-1),
      &axis, joint.limits ? &limits : nullptr, joint.motor ? &motor : nullptr, joint.frequency, joint.damping,
      joint.break_force, collide, joint.uncuttable, raw(joint.colour));
}

flatbuffers::Offset<stored_mechanics::Path> write_path(flatbuffers::FlatBufferBuilder& builder,
                                                       const MovingPath& path) {
  std::vector<Twin> points;
  points.reserve(path.to.size());
  for (const Vec2 point : path.to) points.push_back(twin_of(point));
  return stored_mechanics::CreatePathDirect(builder, &points, path.seconds, path.loop, path.ease, path.spin);
}

std::string read_stored_name(const flatbuffers::String* saved) {
  if (saved == nullptr) return {};
  check_count(saved->size(), allowed::kNameBytes, "the bytes of a saved name");
  return saved->str();
}

Joint read_joint(const stored_mechanics::Joint& saved) {
  Joint joint{.kind = JointKind{saved.kind()},
              .name = read_stored_name(saved.name()),
              .a_at = from_twin(*saved.a_at()),
              .b_at = from_twin(*saved.b_at()),
              .axis = from_twin(*saved.axis()),
              .frequency = saved.frequency(),
              .damping = saved.damping(),
              .break_force = saved.break_force(),
              .uncuttable = saved.uncuttable(),
              .colour = Colour{saved.colour()}};
  if (saved.length() != -1) joint.length = saved.length();
  if (const Twin* limits = saved.limits()) joint.limits = Range{limits->x(), limits->y()};
  if (const Twin* motor = saved.motor()) joint.motor = Motor{motor->x(), motor->y()};
  if (saved.collide() >= 0) joint.collide = saved.collide() > 0;
  return joint;
}

MovingPath read_path(const stored_mechanics::Path& saved) {
  check_count(saved.to()->size(), allowed::kPathPoints, "the points of a saved path");
  check_doubles_are_aligned(*saved.to(), "a saved path");
  MovingPath path{{}, saved.seconds(), saved.loop(), saved.ease(), saved.spin()};
  for (const Twin* point : *saved.to()) path.to.push_back(from_twin(*point));
  return path;
}

}  // namespace kerf
