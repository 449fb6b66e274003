#pragma once

#include <bit>
#include <cstdint>

#include "protocol/units.hpp"

namespace kerf::sim {

/// A small seeded generator (PCG32), with distributions that are the same in every standard library.
class Random {
 public:
  explicit Random(std::uint64_t seed) {
    // Seeds that are neighbours must not start alike.
    for (int round = 0; round < 3; ++round) state_ = ((state_ ^ (state_ >> 29)) + seed + 1) * kMultiplier;
  }

  std::uint32_t bits() {
    state_ = state_ * kMultiplier + 1442695040888963407;
    return std::rotr(static_cast<std::uint32_t>((state_ ^ (state_ >> 18)) >> 27),
                     static_cast<int>(state_ >> 59));
  }
  /// A seed for another generator.
  std::uint64_t seed() {
    const std::uint64_t high = bits();
    return high << 32 | bits();
  }

  /// Uniform from 0 to 1. This and the next three exclude their upper ends.
  double share() { return bits() * 0x1p-32; }
  double between(double low, double high) { return low + (high - low) * share(); }
  Duration between(Duration low, Duration high) { return low + scaled(high - low, share()); }
  std::size_t below(std::size_t count) { return bits() * std::uint64_t{count} >> 32; }
  bool happens(double chance) { return chance > 0 && share() < chance; }
  /// An exponentially distributed time.
  Duration wait(Duration mean) { return scaled(mean, -std::log(1 - share())); }

  [[nodiscard]] static Duration scaled(Duration time, double factor) {
    return std::chrono::duration_cast<Duration>(time * factor);
  }

 private:
  static constexpr std::uint64_t kMultiplier = 6364136223846793005;
  std::uint64_t state_ = 0;
};

}  // namespace kerf::sim
