// A match's random number generator, which gives the same bits with every compiler and library.
#pragma once

#include <cstdint>

#include "protocol/units.hpp"

namespace kerf {

/// SplitMix64's finaliser: each bit of the input flips half of the output's.
[[nodiscard]] constexpr std::uint64_t scrambled(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

/// SplitMix64.
struct Rng {
  std::uint64_t state = 0;

  std::uint64_t bits() { return scrambled(state += 0x9e3779b97f4a7c15); }
  /// From 0 up to but not including 1.
  double share() { return static_cast<double>(bits() >> 11) * 0x1p-53; }
  double within(Range range) { return range.low + (range.high - range.low) * share(); }
};

}  // namespace kerf
