#pragma once

#include <array>
#include <optional>

#include "protocol/units.hpp"

namespace kerf {

/// The interpolation clock. It picks the server's moment to draw: just far enough behind the newest packet
/// that the next snapshot has usually arrived. It runs up to a tenth fast or slow to get there, and never
/// backwards. It stops 200 ms after the packets do.
class PlaybackClock {
 public:
  static constexpr Duration kMinDelay = std::chrono::milliseconds{40};   // Just over one snapshot period.
  static constexpr Duration kMaxDelay = std::chrono::milliseconds{200};  // Half of what a stroke may rewind.

  /// Notes the arrival of a packet that the server sent at `tick`.
  void observe(Tick tick, Instant now);
  /// Notes the arrival of the first snapshot after the one of `previous`, and adapts the delay to that wait.
  void observe_wait(Tick previous, Instant now);

  Moment advance(Instant now);

  /// The moment whose packets would arrive now with the lowest delay seen.
  [[nodiscard]] Moment newest(Instant now) const;
  [[nodiscard]] Duration delay() const { return delay_; }

 private:
  [[nodiscard]] Instant origin() const { return std::min(origins_[0], origins_[1]); }

  // The earliest time at which tick 0 would have arrived, over this window and over the previous one.
  std::array<Instant, 2> origins_{};
  std::optional<Instant> window_start_;
  Tick newest_tick_ = 0;
  Duration delay_ = kMinDelay;
  std::optional<Instant> advanced_at_;
  Duration position_{};  // Since tick 0.
};

}  // namespace kerf
