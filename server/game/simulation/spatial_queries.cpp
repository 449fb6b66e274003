#include "server/game/simulation/spatial_queries.hpp"

#include <array>

#include "server/aiming/paths.hpp"

namespace kerf {
namespace {

ConvexPart in_world(ConvexPart part, const Placement& placement) {
  for (std::size_t i = 0; i < part.size; ++i) {
    part.vertices[i] = nearest_on_grid(placement.to_world(to_metres(part.vertices[i])));
  }
  return part;
}

bool part_hits(const ConvexPart& part, std::span<const Point> convex, Rect bounds) {
  return rects_hit(bounds_of(part.points()), bounds) && polygons_hit(part.points(), convex);
}

bool entry_hits(const FragmentEntry& entry, std::span<const Point> convex, Rect bounds) {
  if (!rects_hit(rect_about(entry.motion.pose.position, entry.radius), bounds)) return false;
  const Placement placement{entry.motion.pose, entry.info.centre};
  return std::ranges::any_of(entry.hull->parts, [&](const ConvexPart& part) {
    return part_hits(in_world(part, placement), convex, bounds);
  });
}

}  // namespace

void find_touching(const FragmentStore& store, const Ring& convex, std::vector<FragmentId>& found) {
  found.clear();
  if (convex.empty()) return;
  const Rect bounds = bounds_of(convex);
  for (const auto& entry : store.entries()) {
    if (entry->alive() && !entry->info.anchored && entry_hits(*entry, convex, bounds)) {
      found.push_back(entry->info.id);
    }
  }
}

bool is_clear(const Arena& arena, const FragmentStore& store, std::span<const Hull> walls, const Hull& hull,
              const Pose& pose) {
  std::array<ConvexPart, kMaxShapeParts> storage;
  const std::span parts{storage.data(), hull.parts.size()};
  const Placement placement{pose, hull.centre};
  std::ranges::transform(hull.parts, parts.begin(),
                         [&](const ConvexPart& part) { return in_world(part, placement); });
  const Rect reach = rect_about(pose.position, hull.radius);
  const auto is_hit_by = [&](const ConvexPart& other) {
    const Rect bounds = bounds_of(other.points());
    return rects_hit(bounds, reach) && std::ranges::any_of(parts, [&](const ConvexPart& part) {
             return part_hits(part, other.points(), bounds);
           });
  };
  const auto is_in_the_way = [&](const FragmentEntry* entry) {
    const Pose& other = entry->motion.pose;
    if (!entry->alive() || !rects_hit(rect_about(other.position, entry->radius), reach)) return false;
    if (arena.shapes[raw(entry->info.model)].material.sensor) return false;
    const Placement there{other, entry->info.centre};
    return std::ranges::any_of(entry->hull->parts,
                               [&](const ConvexPart& part) { return is_hit_by(in_world(part, there)); });
  };
  return std::ranges::none_of(store.entries(), is_in_the_way) &&
         std::ranges::none_of(walls, [&](const Hull& wall) {
           return rects_hit(wall.bounds, reach) && std::ranges::any_of(wall.parts, is_hit_by);
         });
}

}  // namespace kerf
