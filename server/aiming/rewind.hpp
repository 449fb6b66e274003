// Lag compensation: the moment that a stroke is applied at, and where a fragment was then.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <optional>

#include "protocol/changes.hpp"
#include "server/geometry/collision.hpp"

namespace kerf {

/// The moment nearest to `claimed` that is no later than the tick `newest`, at most `max_rewind` ticks before
/// it, and no earlier than the tick `first`, at which the history begins.
[[nodiscard]] constexpr Moment rewound_moment(Moment claimed, Tick first, Tick newest,
                                              Tick max_rewind = kMaxRewindTicks) {
  return std::clamp(claimed, Moment::of(newest - std::min(newest - first, max_rewind)), Moment::of(newest));
}

/// A fragment's recent poses, rounded and sampled as clients get them, so that it gives the pose they drew.
class PoseHistory {
 public:
  /// What is read of every fragment lies within so many bytes of its start.
  static constexpr std::size_t kHeadBytes = 32;

  /// Call it at the end of the tick of the fragment's birth, before any of the calls below it.
  void start(Tick tick, const WirePose& pose, const WireVelocity& velocity) {
    track_.emplace(tick, pose, velocity);
    newest_ = {pose.x, pose.y};
    newest_tick_ = tick;
    top_speed_ = std::max(std::abs(velocity.x), std::abs(velocity.y));
    started_ = true;
  }
  [[nodiscard]] bool started() const { return started_; }

  /// Call it for each snapshot, in order.
  void add(Tick tick, const WirePose& pose) {
    if (tick == newest_tick_) return;
    track_->add(tick, pose);
    const std::int32_t moved = std::max(std::abs(pose.x - newest_.x), std::abs(pose.y - newest_.y));
    top_speed_ = std::max(top_speed_, tick - newest_tick_ == 1 ? moved : (moved + 1) / 2);
    newest_ = {pose.x, pose.y};
    newest_tick_ = tick;
  }

  /// Where `add` will write, to prefetch it.
  [[nodiscard]] const PoseTrack::Sample* next_sample() const {
    return started_ ? &(*track_)[track_->size()] : nullptr;
  }

  [[nodiscard]] Pose at(Moment moment) const { return track_->at(moment); }

  /// False only if a fragment of this radius was clear of `bounds` all the way from `from` to `to`. Most
  /// fragments are nowhere near a stroke, and this finds that without reading their tracks.
  [[nodiscard]] bool may_reach(Rect bounds, double radius, Moment from, Moment to) const {
    constexpr std::int64_t kGridPerStep = kGridPerMetre / kPoseStepsPerMetre;
    const std::int64_t sampled = Moment::of(newest_tick_).value;
    const std::int64_t time = std::max(std::abs(from.value - sampled), std::abs(to.value - sampled));
    const std::int64_t margin = static_cast<std::int64_t>(radius * kGridPerMetre) +
                                (top_speed_ * time / Moment::kPerTick + 3) * kGridPerStep;
    const std::int64_t x = newest_.x * kGridPerStep;
    const std::int64_t y = newest_.y * kGridPerStep;
    return std::max({bounds.low.x - x, x - bounds.high.x, bounds.low.y - y, y - bounds.high.y}) <= margin;
  }

 private:
  // These four are read for every fragment, so they lie together, ahead of the large track.
  Point newest_;  // In the steps of a WirePose.
  Tick newest_tick_ = 0;
  std::int32_t top_speed_ = 0;  // The most steps that it has moved in one tick, along either axis.
  bool started_ = false;
  std::optional<PoseTrack> track_;
};

}  // namespace kerf
