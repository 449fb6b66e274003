#include "protocol/joints.hpp"

#include <array>

namespace kerf {

std::string_view name_of(JointKind kind) {
  static constexpr std::array<std::string_view, 5> kNames{"rope", "hinge", "spring", "slider", "weld"};
  return raw(kind) < kNames.size() ? kNames[raw(kind)] : "unknown";
}

std::vector<Vec2> rope_curve(Vec2 from, Vec2 to, double rope_length, Vec2 gravity) {
  // Poses are rounded to 2 mm, and even that much slack would make a taut rope sag by centimetres.
  constexpr double kTautSlack = 0.01;
  constexpr int kBisections = 12;
  const Vec2 down = gravity == Vec2{} ? Vec2{0, -1} : gravity * (1 / length(gravity));
  std::vector<Vec2> curve(kRopePoints);
  const auto hang = [&](double sag) {
    double total = 0;
    for (std::size_t i = 0; i < kRopePoints; ++i) {
      const double share = static_cast<double>(i) / (kRopePoints - 1);
      curve[i] = from + (to - from) * share + down * (4 * sag * share * (1 - share));
      if (i > 0) total += length(curve[i] - curve[i - 1]);
    }
    return total;
  };
  const double wanted = rope_length - kTautSlack;
  Range sag{0, wanted / 2};
  for (int i = 0; i < kBisections && length(to - from) < wanted; ++i) {
    const double middle = (sag.low + sag.high) / 2;
    (hang(middle) < wanted ? sag.low : sag.high) = middle;
  }
  hang(sag.low);
  return curve;
}

PosedJoint pose_joint(const JointInfo& info, const Placement& a, const Placement& b, Vec2 gravity) {
  PosedJoint posed{info, a.to_world(to_metres(info.a.at)), b.to_world(to_metres(info.b.at))};
  if (info.kind == JointKind::kRope) {
    posed.line = rope_curve(posed.a, posed.b, static_cast<double>(info.length) / kGridPerMetre, gravity);
  } else if (info.kind == JointKind::kSlider) {
    posed.line = {b.to_world(to_metres(info.rail_from)), b.to_world(to_metres(info.rail_to))};
  } else {
    posed.line = {posed.a, posed.b};
  }
  return posed;
}

}  // namespace kerf
