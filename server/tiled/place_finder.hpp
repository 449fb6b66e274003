// Finds the places under a point, by the outlines that the loader will give them.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "server/tiled/draft.hpp"

namespace kerf::tiled {

/// A point that the loader accepts as on a place.
struct Hit {
  PlaceDraft* place = nullptr;
  Vec2 point;              // In the world.
  bool was_moved = false;  // It was drawn on a clear part of a sprite, and is now on the nearest rim.
};

class PlaceFinder {
 public:
  explicit PlaceFinder(Draft& draft) : draft_{draft} {}

  /// From the topmost down, and those that were moved last. A hole counts as part of its shape.
  [[nodiscard]] std::vector<Hit> under(Vec2 point);
  [[nodiscard]] std::optional<Hit> on(PlaceDraft& place, Vec2 point);
  /// The nearest point that is in the solid of the place, in the shape's own coordinates.
  [[nodiscard]] Vec2 solid_point(const Hit& hit);

 private:
  struct Rings {
    std::vector<std::vector<Vec2>> all;
    std::vector<std::vector<Vec2>> outer;
  };

  const Rings& rings_of(const PlaceDraft& place);

  Draft& draft_;
  std::map<std::size_t, Rings> rings_;  // By shape.
};

}  // namespace kerf::tiled
