#pragma once

#include <array>
#include <optional>

#include "protocol/units.hpp"

namespace kerf {

/// Says which moment of the server's to draw now: far enough behind the newest news that the next pose has
/// usually come, and no further. It runs up to a tenth fast or slow to get there, and never backwards.
/// When the news stops, it stops too, 200 ms later.
class PlaybackClock {
 public:
  static constexpr Duration kMinDelay = std::chrono::milliseconds{40};   // One frame, and a little.
  static constexpr Duration kMaxDelay = std::chrono::milliseconds{200};  // Half of what a stroke may rewind.

  /// A packet that the server sent at `tick` has come.
  void observe(Tick tick, Instant now);
  /// Poses have come that follow on from those of `previous`: until now there was nothing later to draw.
  void observe_wait(Tick previous, Instant now);

  Moment advance(Instant now);

  /// The tick whose packets would arrive now by the quickest way.
  [[nodiscard]] Moment newest(Instant now) const;
  [[nodiscard]] Duration delay() const { return delay_; }

 private:
  [[nodiscard]] Instant origin() const { return std::min(origins_[0], origins_[1]); }

  // When tick 0 would have arrived, at the earliest: over this stretch of time, and over the one before.
  std::array<Instant, 2> origins_{};
  std::optional<Instant> stretch_start_;
  Tick newest_tick_ = 0;
  Duration delay_ = kMinDelay;
  std::optional<Instant> advanced_at_;
  Duration position_{};  // Since tick 0.
};

}  // namespace kerf
