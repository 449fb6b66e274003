// What a peer can make a room hold or do, and why it stops there.
#pragma once

#include <algorithm>
#include <chrono>

#include "kerf/protocol/units.hpp"

namespace kerf {

/// Longer than an outage that should heal by itself, and short enough to rejoin soon after a crash.
inline constexpr std::chrono::seconds kSilenceTimeout{5};
inline constexpr std::chrono::seconds kTokenLifetime{30};

inline constexpr Tick kSeatWaitTicks = 60 * kTicksPerSecond;  // A dropped player's seat and score.
inline constexpr Tick kUnclaimedSeatTicks = kTokenLifetime.count() * kTicksPerSecond;
inline constexpr Tick kPrivateRoomWaitTicks = 5 * 60 * kTicksPerSecond;  // Time to pass an invite on.

/// A client that acknowledges nothing new for this long, or lets this much pile up beside one whole state,
/// is dropped as too slow.
inline constexpr std::chrono::seconds kMaxStall{8};
inline constexpr std::size_t kMaxBacklogBytes = 512 * 1024;

struct Rate {
  double per_second = 0;
  double burst = 0;
};

/// A client acknowledges up to 8 packets a frame, and sends a stretch of a swipe each tick.
inline constexpr Rate kPacketRate{400, 400};
inline constexpr Rate kSwipeStretchRate{60, 90};
inline constexpr Rate kModeInputRate{10, 20};
inline constexpr Rate kWholeStateRate{1, 3};  // A resync costs the server the most of anything.

/// A token bucket. It starts full.
class Allowance {
 public:
  explicit Allowance(Rate rate) : rate_{rate}, left_{rate.burst} {}

  [[nodiscard]] bool take(Instant now) {
    left_ = left_at(now);
    counted_at_ = now;
    if (left_ < 1) return false;
    left_ -= 1;
    return true;
  }

  [[nodiscard]] bool full(Instant now) const { return left_at(now) >= rate_.burst; }

 private:
  [[nodiscard]] double left_at(Instant now) const {
    const double seconds = std::chrono::duration<double>(now - counted_at_).count();
    return std::min(rate_.burst, left_ + std::max(seconds, 0.0) * rate_.per_second);
  }

  Rate rate_;
  double left_;
  Instant counted_at_;
};

}  // namespace kerf
