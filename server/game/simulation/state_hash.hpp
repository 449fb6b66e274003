// The hash of a match's state, which gives the same bits with every compiler and library.
#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <string_view>

#include "protocol/units.hpp"
#include "server/game/simulation/rng.hpp"

namespace kerf {

/// It tells two runs apart, at a multiply for each word. It is no defence against a forger.
class StateHash {
 public:
  void add(std::uint64_t word) { state_ = std::rotl((state_ ^ word) * 0x9e3779b97f4a7c15, 29); }
  void add(std::uint32_t high, std::uint32_t low) { add(std::uint64_t{high} << 32 | low); }
  void add_real(double value) { add(std::bit_cast<std::uint64_t>(value)); }
  void add_point(Point p) { add(static_cast<std::uint32_t>(p.x), static_cast<std::uint32_t>(p.y)); }
  void add_points(std::span<const Point> points) {
    add(points.size());
    for (const Point point : points) add_point(point);
  }
  void add_bytes(ByteView bytes) {
    add(bytes.size());
    for (const std::uint8_t byte : bytes) add(byte);
  }
  void add_text(std::string_view text) {
    add_bytes({reinterpret_cast<const std::uint8_t*>(text.data()), text.size()});
  }

  [[nodiscard]] std::uint64_t value() const { return scrambled(state_); }

 private:
  std::uint64_t state_ = 1;
};

}  // namespace kerf
