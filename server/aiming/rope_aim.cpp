#include "server/aiming/rope_aim.hpp"

namespace kerf {
namespace {

Vec2 point_between(Vec2 from, Vec2 to, double share) { return from + (to - from) * share; }

/// Positive when `point` is left of the line from `start` to `end`.
double side_of_line(Vec2 start, Vec2 end, Vec2 point) {
  return (end.x - start.x) * (point.y - start.y) - (end.y - start.y) * (point.x - start.x);
}

}  // namespace

std::optional<Vec2> rope_crossing(std::span<const Point> blade, std::span<const Vec2> before,
                                  std::span<const Vec2> after) {
  constexpr Range kOnLink{-0.01,
                          1.01};  // Links overlap a little, so that rounding lets nothing between them.
  const auto steps = static_cast<double>(blade.size() - 1);
  for (std::size_t i = 0; i + 1 < blade.size(); ++i) {
    const Vec2 from = to_metres(blade[i]);
    const Vec2 to = to_metres(blade[i + 1]);
    const auto knot = [&](std::size_t index, double time) {
      return point_between(before[index], after[index], (static_cast<double>(i) + time) / steps);
    };
    for (std::size_t link = 0; link + 1 < before.size(); ++link) {
      const double first = side_of_line(knot(link, 0), knot(link + 1, 0), from);
      const double last = side_of_line(knot(link, 1), knot(link + 1, 1), to);
      if (first * last > 0 || first == last) continue;
      const double time = first / (first - last);
      const Vec2 at = point_between(from, to, time);
      const Vec2 offset = at - knot(link, time);
      const Vec2 run = knot(link + 1, time) - knot(link, time);
      if (kOnLink.holds((offset.x * run.x + offset.y * run.y) / (run.x * run.x + run.y * run.y))) return at;
    }
  }
  return std::nullopt;
}

}  // namespace kerf
