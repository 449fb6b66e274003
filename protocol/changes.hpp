// What happens in a match, as plain data: a match reports it, the wire carries it, the mirror applies it.
#pragma once

#include <optional>
#include <vector>

#include "protocol/effects.hpp"
#include "protocol/joints.hpp"
#include "protocol/match_types.hpp"
#include "protocol/pose.hpp"

namespace kerf {

inline constexpr Tick kMaxRewindTicks = 24;  // 400 ms: how old a view a stroke may be aimed at.

struct Birth {
  FragmentInfo fragment;
  PlayerId cut_by{};
  WirePose pose;  // At the end of the tick.
  WireVelocity velocity;
};

/// What changed in one tick. Births apply first, in order of id, and a parent lasts until `gone` names it.
struct Changes {
  Tick tick = 0;
  std::vector<Birth> born;
  std::vector<Gone> gone;
  std::vector<Debris> debris;
  std::vector<Slash> slashes;
  std::vector<Award> awards;
  std::vector<Blast> blasts;
  std::vector<Score> scores;  // Only those that are new or changed, with their totals.
  std::vector<TeamScore> team_scores;
  std::vector<PlayerId> left;       // Players who left, and whose scores are removed.
  std::optional<Bytes> mode_state;  // The mode's whole state, present only if it changed.

  [[nodiscard]] bool empty() const {
    return born.empty() && gone.empty() && debris.empty() && slashes.empty() && awards.empty() &&
           blasts.empty() && scores.empty() && team_scores.empty() && left.empty() && !mode_state;
  }
};

/// The anchors of a fragment, in its material frame. Its pieces have those that lie on them.
struct Anchors {
  FragmentId fragment{};
  std::vector<Point> points;
};

/// What changed in one tick among the things that hold fragments. It comes before that tick's Changes.
struct Attachments {
  Tick tick = 0;
  std::vector<JointInfo> joints;  // Those that are new, or whose ends have moved to other fragments.
  std::vector<JointGone> gone;
  std::vector<Anchors> anchors;  // Of spawned fragments, or in a whole state of all.

  [[nodiscard]] bool empty() const { return joints.empty() && gone.empty() && anchors.empty(); }
};

}  // namespace kerf
