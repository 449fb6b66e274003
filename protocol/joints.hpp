// Ropes and joints, as a mode and a client both know them. A rope is a kind of joint.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "placement.hpp"

namespace kerf {

inline constexpr std::size_t kMaxJoints = 128;  // In one match at one time, ropes included.
inline constexpr std::size_t kRopePoints = 17;  // Of a rope's curve.

enum class JointId : std::uint32_t { kNone = 0 };  // Rises from 1; never reused within a match.

enum class JointKind : std::uint8_t {
  kRope,    // Keeps its ends within its length. It is the only kind that a stroke can cut.
  kHinge,   // Pins two points together.
  kSpring,  // Pulls or pushes its ends towards its length.
  kSlider,  // Lets `a` move along a line of `b`, without turning.
  kWeld,    // Lets neither move against the other.
};

/// Such as "hinge".
[[nodiscard]] std::string_view name_of(JointKind kind);

struct JointEnd {
  FragmentId fragment{};  // kNone for the world. It changes when that fragment is cut.
  Point at;               // In the fragment's material frame, or in the world.

  friend bool operator==(const JointEnd&, const JointEnd&) = default;
};

struct JointInfo {
  JointId id{};
  JointKind kind{};
  std::string name;  // Often empty.
  Colour colour{};
  bool uncuttable = false;
  JointEnd a;
  JointEnd b;
  std::int32_t length = 0;  // Of a rope, or of a spring at rest, in grid steps.
  Point rail_from;          // The ends of a slider's travel, in the frame of `b`.
  Point rail_to;

  friend bool operator==(const JointInfo&, const JointInfo&) = default;
};

/// A joint at one moment, in the world.
struct PosedJoint {
  JointInfo info;
  Vec2 a;
  Vec2 b;
  std::vector<Vec2> line;  // A rope's curve from `a` to `b`; a slider's rail; or else those two points.
};

/// `a` and `b` place the fragments of its ends. For the world, pass Placement{{}, {}}.
[[nodiscard]] PosedJoint pose_joint(const JointInfo& info, const Placement& a, const Placement& b,
                                    Vec2 gravity);

/// The kRopePoints of a rope as it is drawn, and as the server cuts it. docs/protocol.md has the formula.
[[nodiscard]] std::vector<Vec2> rope_curve(Vec2 from, Vec2 to, double rope_length, Vec2 gravity);

enum class JointEnding : std::uint8_t {
  kCut,      // By a stroke.
  kBroken,   // By a force.
  kRemoved,  // By the mode, or with the fragment that held it.
};

struct JointGone {
  JointId id{};
  JointEnding reason{};
  PlayerId cut_by{};
  Point at;  // In the world: where it was cut, or else where its end `a` was.
};

}  // namespace kerf
