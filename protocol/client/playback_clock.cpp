#include "protocol/client/playback_clock.hpp"

#include <algorithm>

#include "protocol/pose.hpp"

namespace kerf {
namespace {

// Long enough to hold a quick packet under jitter, short enough to follow a change of route.
constexpr Duration kClockStretch = std::chrono::seconds{2};
constexpr Duration kClockJump = std::chrono::milliseconds{300};

Moment moment_after(Duration since_start) {
  const std::int64_t time = std::max<std::int64_t>(since_start.count(), 0);
  const std::int64_t period = kTickPeriod.count();
  return {time / period * Moment::kPerTick + time % period * Moment::kPerTick / period};
}

}  // namespace

void PlaybackClock::observe(Tick tick, Instant now) {
  const Instant seen = now - tick * kTickPeriod;
  if (!stretch_start_ || now - *stretch_start_ >= kClockStretch) {
    origins_ = {seen, stretch_start_ ? origins_[0] : seen};
    stretch_start_ = now;
  }
  origins_[0] = std::min(origins_[0], seen);
  newest_tick_ = std::max(newest_tick_, tick);
}

void PlaybackClock::observe_wait(Tick previous, Instant now) {
  constexpr Duration kMargin = std::chrono::milliseconds{4};
  const Duration needed = std::clamp(now - origin() - previous * kTickPeriod + kMargin, kMinDelay, kMaxDelay);
  // Quick to rise and slow to fall, it settles near the worst waits, yet one stall is soon forgotten.
  delay_ += (needed - delay_) / (needed > delay_ ? 3 : 96);
}

Moment PlaybackClock::advance(Instant now) {
  if (!stretch_start_) return {};
  const Duration target = now - origin() - delay_;
  const Duration passed = now - advanced_at_.value_or(now);
  const Duration error = target - (position_ + passed);
  if (!advanced_at_ || error > kClockJump) {
    position_ = target;
  } else if (error > -kClockJump) {
    position_ += passed + std::clamp(error, -passed / 10, passed / 10);
  }
  // Past this a pose stands still, and a clock that ran on would be far ahead of a server that stalled.
  position_ = std::min(position_, newest_tick_ * kTickPeriod + PoseTrack::kMaxExtrapolation * kTickPeriod);
  advanced_at_ = now;
  return moment_after(position_);
}

Moment PlaybackClock::newest(Instant now) const {
  return stretch_start_ ? moment_after(now - origin()) : Moment{};
}

}  // namespace kerf
