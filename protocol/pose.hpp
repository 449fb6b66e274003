// Where a fragment is: on the wire, and between two ticks.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>

#include "protocol/placement.hpp"

namespace kerf {

inline constexpr std::int32_t kPoseStepsPerMetre = 512;
inline constexpr std::int32_t kAngleSteps = 4096;
inline constexpr double kAngleStepsPerRadian = kAngleSteps / (2 * std::numbers::pi);
inline constexpr std::int32_t kMaxPoseSteps = 1024 * kPoseStepsPerMetre;  // Far outside any arena.
inline constexpr Tick kTicksPerSnapshot = 2;  // A snapshot is the poses of an even tick: 30 a second.

/// A pose as clients get it.
struct WirePose {
  std::int32_t x = 0;       // 1/512 m.
  std::int32_t y = 0;       // 1/512 m.
  std::uint16_t angle = 0;  // 1/4096 of a turn.
  bool asleep = false;

  friend bool operator==(const WirePose&, const WirePose&) = default;
};

/// A velocity as clients get it, in a pose's steps for each tick.
struct WireVelocity {
  std::int16_t x = 0;
  std::int16_t y = 0;
  std::int16_t spin = 0;

  friend bool operator==(const WireVelocity&, const WireVelocity&) = default;
};

/// Clamps to ±limit and rounds halves up. It avoids std::lround, a library call, as it runs for every body.
[[nodiscard]] inline std::int32_t nearest_within(double value, double limit) {
  const double shifted = (value > -limit ? std::min(value, limit) : -limit) + 0.5;  // NaN becomes -limit.
  const auto truncated = static_cast<std::int32_t>(shifted);
  return truncated - (shifted < truncated ? 1 : 0);
}

[[nodiscard]] inline WirePose to_wire(const Pose& pose, bool asleep = false) {
  constexpr double kMaxAngleSteps = 1 << 30;
  double angle = pose.angle * kAngleStepsPerRadian;
  if (std::abs(angle) > kMaxAngleSteps) angle = std::fmod(angle, kAngleSteps);
  return {nearest_within(pose.position.x * kPoseStepsPerMetre, kMaxPoseSteps),
          nearest_within(pose.position.y * kPoseStepsPerMetre, kMaxPoseSteps),
          static_cast<std::uint16_t>(nearest_within(angle, kMaxAngleSteps) & (kAngleSteps - 1)), asleep};
}

[[nodiscard]] inline WireVelocity to_wire(const Velocity& velocity) {
  const auto steps_per_tick = [](double steps_per_second) {
    return static_cast<std::int16_t>(
        nearest_within(steps_per_second / kTicksPerSecond, std::numeric_limits<std::int16_t>::max()));
  };
  return {steps_per_tick(velocity.linear.x * kPoseStepsPerMetre),
          steps_per_tick(velocity.linear.y * kPoseStepsPerMetre),
          steps_per_tick(velocity.spin * kAngleStepsPerRadian)};
}

[[nodiscard]] Pose from_wire(const WirePose& pose);

/// The shorter way from one angle to another, from -2048 to 2047.
[[nodiscard]] constexpr std::int32_t turn_between(std::int32_t from, std::int32_t to) {
  return ((to - from + kAngleSteps / 2) & (kAngleSteps - 1)) - kAngleSteps / 2;
}

/// A fragment's latest poses. The mirror draws from one, and the server rewinds with one, so that both
/// find the same pose for a moment.
class PoseTrack {
 public:
  struct Sample {
    Tick tick = 0;
    WirePose pose;
  };

  static constexpr std::size_t kSamples = 16;    // Half a second: more than a stroke may reach back.
  static constexpr Tick kMaxExtrapolation = 12;  // Beyond 200 ms, a guess looks worse than a pause.

  /// Starts at a birth. It extrapolates with the velocity until there is a second sample.
  PoseTrack(Tick tick, const WirePose& pose, const WireVelocity& velocity);

  /// Samples may come in any order. One for a tick that is known, or older than all, is ignored.
  void add(Tick tick, const WirePose& pose);

  /// Interpolates linearly between the samples around `moment`, or extrapolates from the last two.
  [[nodiscard]] Pose at(Moment moment) const;

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] const Sample& operator[](std::size_t index) const {
    return ring_[(first_ + index) % kSamples];
  }
  [[nodiscard]] const Sample& newest() const { return (*this)[size_ - 1U]; }

 private:
  Sample& slot(std::size_t index) { return ring_[(first_ + index) % kSamples]; }

  std::uint8_t first_ = 0;
  std::uint8_t size_ = 1;
  WireVelocity birth_velocity_;
  std::array<Sample, kSamples> ring_;
};

}  // namespace kerf
