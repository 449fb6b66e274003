#include "server/physics/hull.hpp"

#include <algorithm>

#include "server/geometry/measure.hpp"
#include "server/geometry/predicates.hpp"

namespace kerf {

Hull hull_of(const Shape& shape) {
  const AreaMoments moments = moments_of(shape);
  const Point centre = to_grid(moments.centroid).value_or(shape[0][0]);
  std::int64_t reach_squared = 0;
  for (const Point vertex : shape[0]) {
    const exact::Step arm = exact::step(centre, vertex);
    reach_squared = std::max(reach_squared, exact::dot(arm, arm));
  }
  ConvexParts convex = convex_parts(shape);
  return {.centre = centre,
          .area = moments.area,
          .polar_moment = moments.polar_moment,
          .radius = std::sqrt(static_cast<double>(reach_squared)) / kGridPerMetre,
          .bounds = bounds_of(shape[0]),
          .parts = std::move(convex.parts),
          .work = convex.work};
}

Hull exact_hull_of(const Ring& convex) {
  Hull hull = hull_of({convex});
  hull.parts.clear();
  for (std::size_t first = 1; first + 1 < convex.size(); first += kMaxPartVertices - 2) {
    ConvexPart& part = hull.parts.emplace_back(ConvexPart{{convex[0]}, 1});
    for (std::size_t i = first; i < convex.size() && part.size < kMaxPartVertices; ++i) {
      part.vertices[part.size++] = convex[i];
    }
  }
  return hull;
}

}  // namespace kerf
