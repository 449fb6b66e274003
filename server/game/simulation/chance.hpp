// A match's own generator and hash, which give the same bits with every compiler and library.
#pragma once

#include <bit>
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

/// It tells two runs apart, at a multiply for each word. It is no defence against a forger.
class StateHash {
 public:
  void add(std::uint64_t word) { state_ = std::rotl((state_ ^ word) * 0x9e3779b97f4a7c15, 29); }
  void add(std::uint32_t high, std::uint32_t low) { add(std::uint64_t{high} << 32 | low); }
  void add_real(double value) { add(std::bit_cast<std::uint64_t>(value)); }
  void add_point(Point p) { add(static_cast<std::uint32_t>(p.x), static_cast<std::uint32_t>(p.y)); }
  void add_bytes(ByteView bytes) {
    add(bytes.size());
    for (const std::uint8_t byte : bytes) add(byte);
  }

  [[nodiscard]] std::uint64_t value() const { return scrambled(state_); }

 private:
  std::uint64_t state_ = 1;
};

}  // namespace kerf
