// Polylines on the grid: rounding them, measuring them, and finding where they meet a shape.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "server/geometry/collision.hpp"

namespace kerf {

/// The nearest point that is in_range. NaN goes to the low edge.
[[nodiscard]] inline Point nearest_on_grid(Vec2 metres) {
  const auto steps = [](double value) {
    constexpr double kLimit = kMaxCoordinate;
    const double clamped = std::min(kLimit, std::max(-kLimit, value * kGridPerMetre));
    return static_cast<std::int32_t>(clamped + std::copysign(0.5, clamped));
  };
  return {steps(metres.x), steps(metres.y)};
}

[[nodiscard]] inline Rect rect_about(Vec2 centre, double radius) {
  return {nearest_on_grid(centre - Vec2{radius, radius}), nearest_on_grid(centre + Vec2{radius, radius})};
}

/// The smallest that covers both.
[[nodiscard]] inline Rect rect_over(Rect a, Rect b) {
  return {{std::min(a.low.x, b.low.x), std::min(a.low.y, b.low.y)},
          {std::max(a.high.x, b.high.x), std::max(a.high.y, b.high.y)}};
}

/// In metres.
[[nodiscard]] double length_of_path(std::span<const Point> path);

/// In metres, to the nearest point of any ring.
[[nodiscard]] double distance_to_rim(const Shape& shape, Vec2 point);

/// Puts a polyline on the grid. Where it leaves the grid's range, it runs along the edge of that instead.
void append_on_grid(std::span<const Vec2> path, std::vector<Point>& out);

/// Drops repeats, then the inner points that matter least, until it has at most kMaxStrokePoints.
void thin_path(std::vector<Point>& path);

struct RimMeetings {
  std::uint32_t count = 0;        // Pairs of a segment and an edge that share a point.
  std::size_t first_segment = 0;  // The first that has any, or 0.
};

[[nodiscard]] RimMeetings rim_meetings(const Shape& shape, std::span<const Point> path);

}  // namespace kerf
