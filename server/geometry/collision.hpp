// The three collision tests. They are exact for points within ±256 m, and swapping `a` and `b` changes
// nothing.
#pragma once

#include <cstdint>
#include <span>

#include "../../protocol/units.hpp"
#include "measure.hpp"

namespace kerf {

struct Circle {
  Point centre;
  std::int32_t radius = 0;  // In grid steps, from 0 to 2^30.
};

/// Touching is a hit.
[[nodiscard]] constexpr bool rects_hit(Rect a, Rect b) {
  return a.low.x <= b.high.x && b.low.x <= a.high.x && a.low.y <= b.high.y && b.low.y <= a.high.y;
}

/// Touching is no hit.
[[nodiscard]] constexpr bool circles_hit(Circle a, Circle b) {
  const std::int64_t dx = std::int64_t{a.centre.x} - b.centre.x;
  const std::int64_t dy = std::int64_t{a.centre.y} - b.centre.y;
  const std::int64_t reach = std::int64_t{a.radius} + b.radius;
  return dx * dx + dy * dy < reach * reach;
}

/// Whether two convex polygons, in either winding, share a point: touching is a hit. A segment or a single
/// point will do for a polygon, and an empty one hits nothing. Costs a.size() × b.size() at worst.
[[nodiscard]] bool polygons_hit(std::span<const Point> a, std::span<const Point> b);

/// Whether a ring goes once round an area, in either winding, and never turns the other way. Repeated and
/// collinear points are fine. Check a user's polygon with this before polygons_hit() gets it.
[[nodiscard]] bool is_convex_polygon(std::span<const Point> ring);

}  // namespace kerf
