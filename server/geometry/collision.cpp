#include "server/geometry/collision.hpp"

#include <algorithm>
#include <limits>
#include <utility>
#include <vector>

namespace kerf {
namespace {

struct EdgeVector {
  std::int64_t x;
  std::int64_t y;

  [[nodiscard]] static EdgeVector between(Point from, Point to) {
    return {std::int64_t{to.x} - from.x, std::int64_t{to.y} - from.y};
  }
  [[nodiscard]] bool points_up() const { return y > 0 || (y == 0 && x > 0); }
};

/// The interval that `points` cover on the axis at right angles to `edge`.
std::pair<std::int64_t, std::int64_t> shadow_across(EdgeVector edge, std::span<const Point> points) {
  std::int64_t low = std::numeric_limits<std::int64_t>::max();
  std::int64_t high = std::numeric_limits<std::int64_t>::min();
  for (const Point p : points) {
    const std::int64_t along = edge.x * p.y - edge.y * p.x;
    low = std::min(low, along);
    high = std::max(high, along);
  }
  return {low, high};
}

bool has_separating_edge(std::span<const Point> own, std::span<const Point> other) {
  Point previous = own.back();
  for (const Point p : own) {
    const EdgeVector edge = EdgeVector::between(std::exchange(previous, p), p);
    const auto [own_low, own_high] = shadow_across(edge, own);
    const auto [other_low, other_high] = shadow_across(edge, other);
    if (own_high < other_low || other_high < own_low) return true;
  }
  return false;
}

}  // namespace

bool polygons_hit(std::span<const Point> a, std::span<const Point> b) {
  if (a.empty() || b.empty()) return false;
  // Besides being quick, the rectangles separate two segments on one line, which no edge's axis does.
  return rects_hit(bounds_of(a), bounds_of(b)) && !has_separating_edge(a, b) && !has_separating_edge(b, a);
}

bool is_convex_polygon(std::span<const Point> ring) {
  std::vector<EdgeVector> edges;
  for (std::size_t i = 0; i < ring.size(); ++i) {
    const Point next = ring[(i + 1) % ring.size()];
    if (next != ring[i]) edges.push_back(EdgeVector::between(ring[i], next));
  }
  bool turns_left = false;
  bool turns_right = false;
  int half_turns = 0;  // A five-pointed star turns one way only, but goes round twice.
  for (std::size_t i = 0; i < edges.size(); ++i) {
    const EdgeVector in = edges[i];
    const EdgeVector out = edges[(i + 1) % edges.size()];
    const std::int64_t bend = in.x * out.y - in.y * out.x;
    const bool flips = in.points_up() != out.points_up();
    if (bend == 0 && flips) return false;  // It doubles back.
    turns_left = turns_left || bend > 0;
    turns_right = turns_right || bend < 0;
    if (flips) ++half_turns;
  }
  return turns_left != turns_right && half_turns == 2;
}

}  // namespace kerf
