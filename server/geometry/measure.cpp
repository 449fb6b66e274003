#include "server/geometry/measure.hpp"

#include "server/geometry/predicates.hpp"

namespace kerf {
namespace {

constexpr double kMetresPerStep = 1.0 / kGridPerMetre;
constexpr double kSquareMetresPerSquareStep = kMetresPerStep * kMetresPerStep;

/// Calls `visit(from, to)` for every edge of every ring.
template <typename Visit>
void for_each_edge(const Shape& shape, const Visit& visit) {
  for (const Ring& ring : shape) {
    Point from = ring.back();
    for (const Point to : ring) {
      visit(from, to);
      from = to;
    }
  }
}

}  // namespace

std::int64_t twice_area(std::span<const Point> ring) {
  std::int64_t sum = 0;
  for (std::size_t i = 2; i < ring.size(); ++i) sum += exact::turn(ring[0], ring[i - 1], ring[i]);
  return sum;
}

std::int64_t twice_area(const Shape& shape) {
  std::int64_t sum = 0;
  for (const Ring& ring : shape) sum += twice_area(ring);
  return sum;
}

double area_of(const Shape& shape) {
  return static_cast<double>(twice_area(shape)) * kSquareMetresPerSquareStep / 2;
}

double perimeter_of(const Shape& shape) {
  double steps = 0;
  for_each_edge(shape, [&](Point from, Point to) { steps += length(as_vector(exact::step(from, to))); });
  return steps * kMetresPerStep;
}

AreaMoments moments_of(const Shape& shape) {
  // The sums are whole numbers, taken about a vertex, so neither distance nor thinness costs any digits.
  using exact::Wide;
  const Point origin = shape.front().front();
  std::int64_t doubled = 0;
  Wide first_x = 0;
  Wide first_y = 0;
  Wide second = 0;
  for_each_edge(shape, [&](Point from, Point to) {
    const exact::Step a = exact::step(origin, from);
    const exact::Step b = exact::step(origin, to);
    const std::int64_t weight = exact::cross(a, b);
    doubled += weight;
    first_x += Wide{weight} * (a.x + b.x);
    first_y += Wide{weight} * (a.y + b.y);
    second += Wide{weight} * (exact::dot(a, a) + exact::dot(a, b) + exact::dot(b, b));
  });
  const double area = static_cast<double>(doubled) / 2;
  const Vec2 offset{static_cast<double>(first_x) / (6 * area), static_cast<double>(first_y) / (6 * area)};
  const double polar = static_cast<double>(second) / 12 - area * (offset.x * offset.x + offset.y * offset.y);
  return {area * kSquareMetresPerSquareStep, to_metres(origin) + offset * kMetresPerStep,
          polar * kSquareMetresPerSquareStep * kSquareMetresPerSquareStep};
}

Rect bounds_of(std::span<const Point> points) {
  Rect bounds{points.front(), points.front()};
  for (const Point p : points) {
    bounds.low = {std::min(bounds.low.x, p.x), std::min(bounds.low.y, p.y)};
    bounds.high = {std::max(bounds.high.x, p.x), std::max(bounds.high.y, p.y)};
  }
  return bounds;
}

Rect bounds_of(const Shape& shape) { return bounds_of(shape.front()); }

Whereabouts locate(std::span<const Point> ring, Point point) {
  bool inside = false;
  Point from = ring.back();
  for (const Point to : ring) {
    if (std::min(from.y, to.y) <= point.y && point.y <= std::max(from.y, to.y)) {
      const std::int64_t side = exact::turn(from, to, point);
      if (side == 0 && exact::in_box(from, to, point)) return Whereabouts::kOnRim;
      if ((from.y > point.y) != (to.y > point.y) && (side > 0) == (to.y > from.y)) inside = !inside;
    }
    from = to;
  }
  return inside ? Whereabouts::kInside : Whereabouts::kOutside;
}

Whereabouts locate(const Shape& shape, Point point) {
  const Whereabouts in_outline = locate(shape.front(), point);
  if (in_outline != Whereabouts::kInside) return in_outline;
  for (const Ring& hole : std::span{shape}.subspan(1)) {
    const Whereabouts in_hole = locate(hole, point);
    if (in_hole == Whereabouts::kInside) return Whereabouts::kOutside;
    if (in_hole == Whereabouts::kOnRim) return Whereabouts::kOnRim;
  }
  return Whereabouts::kInside;
}

bool encloses(std::span<const Point> outer, std::span<const Point> inner) {
  for (const Point vertex : inner) {
    const Whereabouts whereabouts = locate(outer, vertex);
    if (whereabouts != Whereabouts::kOnRim) return whereabouts == Whereabouts::kInside;
  }
  return false;
}

bool meets_rim(const Shape& shape, Point from, Point to) {
  bool meets = false;
  for_each_edge(shape, [&](Point a, Point b) { meets = meets || exact::segments_meet(a, b, from, to); });
  return meets;
}

}  // namespace kerf
