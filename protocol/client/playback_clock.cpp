#include "protocol/client/playback_clock.hpp"

#include <algorithm>

#include "protocol/pose.hpp"

namespace kerf {
namespace {

// The window is long enough to include a fast packet under jitter, and short enough to follow a route change.
constexpr Duration kClockWindow = std::chrono::seconds{2};
constexpr Duration kClockJump = std::chrono::milliseconds{300};

Moment moment_after(Duration since_start) {
  const std::int64_t time = std::max<std::int64_t>(since_start.count(), 0);
  const std::int64_t period = kTickPeriod.count();
  return {time / period * Moment::kPerTick + time % period * Moment::kPerTick / period};
}

}  // namespace

void PlaybackClock::observe(Tick tick, Instant now) {
  const Instant seen = now - tick * kTickPeriod;
  if (!window_start_ || now - *window_start_ >= kClockWindow) {
    origins_ = {seen, window_start_ ? origins_[0] : seen};
    window_start_ = now;
  }
  origins_[0] = std::min(origins_[0], seen);
  newest_tick_ = std::max(newest_tick_, tick);
}

void PlaybackClock::observe_wait(Tick previous, Instant now) {
  constexpr Duration kMargin = std::chrono::milliseconds{4};
  const Duration needed = std::clamp(now - origin() - previous * kTickPeriod + kMargin, kMinDelay, kMaxDelay);
  // The delay rises fast and falls slowly, so it settles near the longest waits but recovers from one stall.
  delay_ += (needed - delay_) / (needed > delay_ ? 3 : 96);
}

Moment PlaybackClock::advance(Instant now) {
  if (!window_start_) return {};
  const Duration target = now - origin() - delay_;
  const Duration passed = now - advanced_at_.value_or(now);
  const Duration error = target - (position_ + passed);
  if (!advanced_at_ || error > kClockJump) {
    position_ = target;
  } else if (error > -kClockJump) {
    position_ += passed + std::clamp(error, -passed / 10, passed / 10);
  }
  // Extrapolation stops here, so the clock does too. Otherwise it would run far ahead of a stalled server.
  position_ = std::min(position_, newest_tick_ * kTickPeriod + PoseTrack::kMaxExtrapolation * kTickPeriod);
  advanced_at_ = now;
  return moment_after(position_);
}

Moment PlaybackClock::newest(Instant now) const {
  return window_start_ ? moment_after(now - origin()) : Moment{};
}

}  // namespace kerf
