// An object's geometry in the arena's terms: metres, y up, and degrees anticlockwise.
#pragma once

#include <vector>

#include "protocol/units.hpp"
#include "server/tiled/map.hpp"

namespace kerf::tiled {

struct Figure {
  Vec2 at;  // The middle of its bounds, in the world.
  double angle = 0;
  Vec2 size;
  std::vector<Vec2> points;  // Its outline or its line, from `at` and before it is turned. Never empty.

  [[nodiscard]] Vec2 to_world(Vec2 own) const;
  [[nodiscard]] Vec2 to_own(Vec2 world) const;
  [[nodiscard]] std::vector<Vec2> world_points() const;
};

/// `points` must not be empty.
[[nodiscard]] Extent bounds_around(const std::vector<Vec2>& points);

[[nodiscard]] Figure figure_of(const MapObject& object, Vec2 map_size, double pixels_per_metre);

}  // namespace kerf::tiled
