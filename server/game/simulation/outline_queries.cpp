#include "server/game/simulation/outline_queries.hpp"

#include <algorithm>

#include "server/aiming/paths.hpp"
#include "server/game/arena_views.hpp"

namespace kerf {
namespace {

double cross_product(Vec2 a, Vec2 b) { return a.x * b.y - a.y * b.x; }

/// Replaces `nearest` if the ray enters this shape sooner. The inside is on the left of every edge.
void cast_at(const Shape& shape, const Placement& placement, FragmentId id, Vec2 from, Vec2 to,
             std::optional<RayHit>& nearest) {
  const Vec2 start = placement.to_material(from);
  const Vec2 way = placement.to_material(to) - start;
  for (const Ring& ring : shape) {
    for (std::size_t i = 0; i < ring.size(); ++i) {
      const Vec2 corner = to_metres(ring[i]);
      const Vec2 edge = to_metres(ring[(i + 1) % ring.size()]) - corner;
      const double facing = cross_product(edge, way);
      if (facing <= 0) continue;
      const double share = cross_product(edge, corner - start) / facing;
      if (!Range{0, 1}.holds(share) || !Range{0, 1}.holds(cross_product(way, corner - start) / facing))
        continue;
      const double distance = share * length(way);
      if (nearest && nearest->distance <= distance) continue;
      const Vec2 normal =
          placement.to_world(Vec2{edge.y, -edge.x} * (1 / length(edge))) - placement.to_world({});
      nearest = RayHit{id, from + (to - from) * share, normal, distance};
    }
  }
}

/// The live fragments near `bounds` that pass a test, which is handed each one's shape and placement.
template <typename Test>
std::vector<FragmentId> fragments_near(const FragmentStore& store, Rect bounds, const Test& test) {
  std::vector<FragmentId> found;
  for (const FragmentEntry* entry : store.entries()) {
    if (!entry->alive() || !rects_hit(rect_about(entry->motion.pose.position, entry->radius), bounds))
      continue;
    if (test(*entry, Placement{entry->motion.pose, entry->info.centre})) found.push_back(entry->info.id);
  }
  return found;
}

}  // namespace

std::optional<RayHit> first_ray_hit(const Arena& arena, const FragmentStore& store, Vec2 from, Vec2 to) {
  std::optional<RayHit> nearest;
  for (const Wall& wall : side_walls_of(arena))
    cast_at(wall.shape, {{}, {}}, FragmentId::kNone, from, to, nearest);
  for (const Wall& wall : arena.walls) cast_at(wall.shape, {{}, {}}, FragmentId::kNone, from, to, nearest);
  fragments_near(store, rect_over(rect_about(from, 0), rect_about(to, 0)),
                 [&](const FragmentEntry& entry, const Placement& placement) {
                   if (!arena.shapes[raw(entry.info.model)].material.sensor)
                     cast_at(*entry.info.shape, placement, entry.info.id, from, to, nearest);
                   return false;
                 });
  return nearest;
}

std::vector<FragmentId> overlapping_circle(const FragmentStore& store, Vec2 centre, double radius) {
  return fragments_near(
      store, rect_about(centre, radius), [&](const FragmentEntry& entry, const Placement& placement) {
        const Vec2 middle = placement.to_material(centre);
        return locate(*entry.info.shape, nearest_on_grid(middle)) != Whereabouts::kOutside ||
               distance_to_rim(*entry.info.shape, middle) <= radius;
      });
}

std::vector<FragmentId> overlapping_polygon(const FragmentStore& store, std::span<const Vec2> polygon) {
  if (polygon.empty()) return {};
  Ring ring(polygon.size());
  std::ranges::transform(polygon, ring.begin(), nearest_on_grid);
  std::vector<Vec2> closed(polygon.size() + 1);
  return fragments_near(store, bounds_of(ring), [&](const FragmentEntry& entry, const Placement& placement) {
    for (std::size_t i = 0; i < closed.size(); ++i)
      closed[i] = placement.to_material(polygon[i % polygon.size()]);
    ring.clear();
    append_on_grid(closed, ring);
    const Shape& shape = *entry.info.shape;
    return locate(shape, ring[0]) != Whereabouts::kOutside ||
           locate(ring, shape[0][0]) != Whereabouts::kOutside || rim_meetings(shape, ring).count > 0;
  });
}

}  // namespace kerf
