// Sizes of a canonical shape, and exact tests against it.
#pragma once

#include <cstdint>
#include <span>

#include "../../protocol/units.hpp"

namespace kerf {

/// In square steps, exactly. Positive for a ring that runs anticlockwise.
[[nodiscard]] std::int64_t twice_area(std::span<const Point> ring);
/// In square steps, exactly, holes taken off.
[[nodiscard]] std::int64_t twice_area(const Shape& shape);

/// In m², holes taken off. Exact: a double holds every area on the grid.
[[nodiscard]] double area_of(const Shape& shape);

/// In metres, around the outline and the holes.
[[nodiscard]] double perimeter_of(const Shape& shape);

struct AreaMoments {
  double area = 0;          // m². Times density, it is the mass.
  Vec2 centroid;            // Metres, in the material frame.
  double polar_moment = 0;  // m⁴, about the centroid. Times density, it is the rotational inertia.
};

/// As accurate for a tiny shape far from the origin as for any other.
[[nodiscard]] AreaMoments moments_of(const Shape& shape);

/// An axis-aligned rectangle on the grid, edges included. `low` is neither right of `high` nor above it.
struct Rect {
  Point low;
  Point high;

  friend constexpr bool operator==(Rect, Rect) = default;
};

/// The smallest rectangle that holds them. There must be at least one point.
[[nodiscard]] Rect bounds_of(std::span<const Point> points);
[[nodiscard]] Rect bounds_of(const Shape& shape);

enum class Whereabouts { kOutside, kOnRim, kInside };

/// Exact. The rim is every ring, and what lies in a hole is outside. `point` must be in_range.
[[nodiscard]] Whereabouts locate(const Shape& shape, Point point);
/// The same for what one ring encloses, in either winding.
[[nodiscard]] Whereabouts locate(std::span<const Point> ring, Point point);

/// Whether `inner` lies within `outer`. The rings must not cross, and may touch at one point.
[[nodiscard]] bool encloses(std::span<const Point> outer, std::span<const Point> inner);

/// Whether the segment crosses or touches any ring. Exact. Its ends must be in_range, and may be equal.
[[nodiscard]] bool meets_rim(const Shape& shape, Point from, Point to);

}  // namespace kerf
