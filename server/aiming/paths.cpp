#include "server/aiming/paths.hpp"

#include "server/geometry/predicates.hpp"

namespace kerf {
namespace {

constexpr double kGridReach = static_cast<double>(kMaxCoordinate) / kGridPerMetre;

bool on_grid(Vec2 p) { return std::abs(p.x) <= kGridReach && std::abs(p.y) <= kGridReach; }

// Clamping bends a segment only where it crosses the line of one of the range's edges.
void append_bends(Vec2 from, Vec2 to, std::vector<Point>& out) {
  std::vector<double> shares;
  for (const double edge : {-kGridReach, kGridReach}) {
    if ((from.x < edge) != (to.x < edge)) shares.push_back((edge - from.x) / (to.x - from.x));
    if ((from.y < edge) != (to.y < edge)) shares.push_back((edge - from.y) / (to.y - from.y));
  }
  std::ranges::sort(shares);
  for (const double share : shares) out.push_back(nearest_on_grid(from + (to - from) * share));
}

}  // namespace

double length_of_path(std::span<const Point> path) {
  double total = 0;
  for (std::size_t i = 1; i < path.size(); ++i) total += length(to_metres(path[i]) - to_metres(path[i - 1]));
  return total;
}

double distance_to_rim(const Shape& shape, Vec2 point) {
  double least = length(point - to_metres(shape[0][0]));
  for (const Ring& ring : shape) {
    for (std::size_t i = 0; i < ring.size(); ++i) {
      const Vec2 offset = point - to_metres(ring[i]);
      const Vec2 edge = to_metres(ring[(i + 1) % ring.size()]) - to_metres(ring[i]);
      const double along = (offset.x * edge.x + offset.y * edge.y) / (edge.x * edge.x + edge.y * edge.y);
      least = std::min(least, length(offset - edge * std::clamp(along, 0.0, 1.0)));
    }
  }
  return least;
}

void append_on_grid(std::span<const Vec2> path, std::vector<Point>& out) {
  for (std::size_t i = 0; i < path.size(); ++i) {
    if (i > 0 && !(on_grid(path[i - 1]) && on_grid(path[i]))) append_bends(path[i - 1], path[i], out);
    out.push_back(nearest_on_grid(path[i]));
  }
}

void thin_path(std::vector<Point>& path) {
  path.erase(std::ranges::unique(path).begin(), path.end());
  const auto corner_area = [&](std::size_t i) {
    return std::abs(exact::turn(path[i - 1], path[i], path[i + 1]));
  };
  while (path.size() > kMaxStrokePoints) {
    std::size_t least = 1;
    for (std::size_t i = 2; i + 1 < path.size(); ++i) {
      if (corner_area(i) < corner_area(least)) least = i;
    }
    path.erase(path.begin() + static_cast<std::ptrdiff_t>(least));
  }
}

RimMeetings rim_meetings(const Shape& shape, std::span<const Point> path) {
  RimMeetings meetings;
  for (std::size_t i = 0; i + 1 < path.size(); ++i) {
    for (const Ring& ring : shape) {
      Point before = ring.back();
      for (const Point vertex : ring) {
        if (exact::segments_meet(path[i], path[i + 1], before, vertex) && meetings.count++ == 0) {
          meetings.first_segment = i;
        }
        before = vertex;
      }
    }
  }
  return meetings;
}

}  // namespace kerf
