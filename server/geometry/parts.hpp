// A shape as convex polygons, which physics engines want. They are made to suit Box2D.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "../../protocol/units.hpp"

namespace kerf {

inline constexpr std::size_t kMaxPartVertices = 8;  // Box2D's b2_maxPolygonVertices.
inline constexpr std::size_t kMaxShapeParts = 32;   // Each part costs Box2D time in every step.
inline constexpr std::int32_t kPartTolerance = kGridPerMetre / 100;  // 1 cm, in steps.

/// A strictly convex polygon that runs anticlockwise, in the material frame.
struct ConvexPart {
  std::array<Point, kMaxPartVertices> vertices{};
  std::size_t size = 0;

  [[nodiscard]] std::span<const Point> points() const { return {vertices.data(), size}; }
  friend bool operator==(const ConvexPart&, const ConvexPart&) = default;
};

struct ConvexParts {
  /// At most kMaxShapeParts, which do not overlap. None for a shape that is too small or thin for Box2D.
  std::vector<ConvexPart> parts;
  /// How far the outline was simplified, in steps: kPartTolerance or less, unless that took too many parts.
  std::int32_t tolerance = 0;
  /// What it cost, in the units of CutResult::work.
  std::uint64_t work = 0;
};

/// Few parts that follow a canonical shape, holes and all. Each passes the assertions of Box2D 2.4.1's
/// b2PolygonShape::Set when given in floats, relative to the shape's centroid; slivers that might not are
/// left out. Any thread may call it.
[[nodiscard]] ConvexParts convex_parts(const Shape& shape);

}  // namespace kerf
