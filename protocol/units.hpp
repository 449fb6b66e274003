// Ids and units. Each id is its own type, so a mix-up does not compile.
#pragma once

#include <chrono>
#include <cmath>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <type_traits>
#include <vector>

#include "released_fields.hpp"

namespace kerf {

enum class FragmentId : std::uint32_t { kNone = 0 };  // Rises from 1; never reused within a match.
enum class PlayerId : std::uint32_t { kNone = 0 };    // Rises from 1; never reused within a room.
enum class TeamId : std::uint8_t { kNone = 0 };
enum class ModelId : std::uint16_t {};  // The index of one of an arena's shapes.
enum class Colour : std::uint32_t {};   // 0xRRGGBB.

/// The number behind an id.
template <typename Enum>
[[nodiscard]] constexpr auto raw(Enum value) {
  return static_cast<std::underlying_type_t<Enum>>(value);
}

using Bytes = std::vector<std::uint8_t>;
using ByteView = std::span<const std::uint8_t>;

/// Time on a clock that never goes back. Logic is handed it, and never reads a clock itself.
using Instant = std::chrono::steady_clock::time_point;
using Duration = std::chrono::nanoseconds;

using Tick = std::uint32_t;
inline constexpr Tick kTicksPerSecond = 60;
inline constexpr Duration kTickPeriod = Duration{std::chrono::seconds{1}} / kTicksPerSecond;

/// A tick and 256ths of the next: what a player was looking at.
struct Moment {
  static constexpr std::int64_t kPerTick = 256;
  std::int64_t value = 0;

  [[nodiscard]] static constexpr Moment of(Tick tick) { return {std::int64_t{tick} * kPerTick}; }
  [[nodiscard]] constexpr Tick tick() const { return static_cast<Tick>(value / kPerTick); }
  [[nodiscard]] constexpr std::uint8_t fraction() const { return static_cast<std::uint8_t>(value); }
  friend constexpr auto operator<=>(Moment, Moment) = default;
};

/// Metres, or metres a second. x runs right, y runs up.
struct Vec2 {
  double x = 0;
  double y = 0;

  friend constexpr bool operator==(Vec2, Vec2) = default;
  friend constexpr Vec2 operator+(Vec2 a, Vec2 b) { return {a.x + b.x, a.y + b.y}; }
  friend constexpr Vec2 operator-(Vec2 a, Vec2 b) { return {a.x - b.x, a.y - b.y}; }
  friend constexpr Vec2 operator*(Vec2 a, double k) { return {a.x * k, a.y * k}; }
};

[[nodiscard]] inline double length(Vec2 v) { return std::sqrt(v.x * v.x + v.y * v.y); }

/// An axis-aligned rectangle in metres.
struct Extent {
  Vec2 low;
  Vec2 high;

  friend bool operator==(const Extent&, const Extent&) = default;
};

/// The numbers from `low` to `high`, both included.
struct Range {
  double low = 0;
  double high = 0;

  /// False for NaN.
  [[nodiscard]] constexpr bool holds(double value) const { return value >= low && value <= high; }
  friend bool operator==(const Range&, const Range&) = default;
};

inline constexpr std::int32_t kGridPerMetre = 65536;
/// 2^24 steps: a cross product of two differences then fits easily in 64 bits.
inline constexpr std::int32_t kMaxCoordinate = 256 * kGridPerMetre;

/// A position on the grid, in steps of 1/65536 m.
struct Point {
  std::int32_t x = 0;
  std::int32_t y = 0;

  friend constexpr auto operator<=>(Point, Point) = default;
};

using Ring = std::vector<Point>;  // Closed without repeating its first point.
using Shape = std::vector<Ring>;  // The outline, then its holes.

inline constexpr std::size_t kMaxShapeVertices = 1024;  // Bounds the cost of one cut, and of one message.
inline constexpr std::size_t kMinStrokePoints = 2;      // One point has no direction to cut along.
inline constexpr std::size_t kMaxStrokePoints = 32;     // Caps the cutting that one stroke can ask for.

[[nodiscard]] constexpr bool in_range(Point p) {
  return p.x >= -kMaxCoordinate && p.x <= kMaxCoordinate && p.y >= -kMaxCoordinate && p.y <= kMaxCoordinate;
}

[[nodiscard]] constexpr Vec2 to_metres(Point p) {
  return {static_cast<double>(p.x) / kGridPerMetre, static_cast<double>(p.y) / kGridPerMetre};
}

/// The nearest grid point, halves away from zero. Empty beyond ±256 m and for what is not finite.
[[nodiscard]] inline std::optional<Point> to_grid(Vec2 metres) {
  const Vec2 steps = metres * kGridPerMetre;
  if (!(std::abs(steps.x) <= kMaxCoordinate) || !(std::abs(steps.y) <= kMaxCoordinate)) return std::nullopt;
  return Point{static_cast<std::int32_t>(std::lround(steps.x)),
               static_cast<std::int32_t>(std::lround(steps.y))};
}

}  // namespace kerf
