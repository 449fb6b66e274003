#include "server/game/mechanics_check.hpp"

#include "server/game/allowed.hpp"
#include "server/game/arena_check.hpp"
#include "server/game/simulation/drive.hpp"

namespace kerf {
namespace {

void check_joint_limits(JointKind kind, Range limits, std::string_view what) {
  if (kind == JointKind::kRope || kind == JointKind::kWeld)
    refuse_value(what, "is of a kind that has no limits");
  check_span(limits, kind == JointKind::kSpring ? allowed::kJointLength : allowed::kJointTravel, what,
             "limits");
  if (kind != JointKind::kSpring && !limits.holds(0))
    refuse_value(what, "has limits that leave out its start, 0");
  if (kind == JointKind::kHinge && limits.high - limits.low > allowed::kHingeSpan) {
    refuse_value(what, "has limits that are over 350 degrees apart");
  }
}

}  // namespace

void check_motor(const Motor& motor, std::string_view what) {
  check_field(motor.speed, allowed::kVelocity, what, "motor speed");
  check_field(motor.force, allowed::kForce, what, "motor force");
}

void check_joint(const Joint& joint, std::string_view what) {
  if (joint.kind > JointKind::kWeld) refuse_value(what, "is of no known kind");
  check_name(joint.name, what);
  check_pair(joint.a_at, allowed::kCoordinate, what, "point");
  check_pair(joint.b_at, allowed::kCoordinate, what, "point");
  if (joint.length) check_field(*joint.length, allowed::kJointLength, what, "length");
  check_pair(joint.axis, allowed::kCoordinate, what, "axis");
  if (length(joint.axis) < allowed::kLeastAxis) refuse_value(what, "has an axis of no length");
  if (joint.limits) check_joint_limits(joint.kind, *joint.limits, what);
  if (joint.motor) {
    if (joint.kind != JointKind::kHinge && joint.kind != JointKind::kSlider) {
      refuse_value(what, "is of a kind that has no motor");
    }
    check_motor(*joint.motor, what);
  }
  check_field(joint.frequency, allowed::kSpringFrequency, what, "frequency");
  check_field(joint.damping, allowed::kSpringDamping, what, "damping");
  check_field(joint.break_force, allowed::kForce, what, "break force");
  check_colour(joint.colour, what);
}

void check_path(const MovingPath& path, Vec2 start, std::string_view what) {
  check_count(path.to.size(), allowed::kPathPoints, std::string{what} + " path points");
  for (const Vec2 point : path.to) check_pair(point, allowed::kCoordinate, what, "path");
  check_field(path.seconds, allowed::kPathSeconds, what, "path seconds");
  check_field(path.spin, allowed::kSpin, what, "path spin");
  check_field(Drive{path, {start}}.top_speed(), {0, allowed::kVelocity.high}, what,
              "top speed along its path");
}

}  // namespace kerf
