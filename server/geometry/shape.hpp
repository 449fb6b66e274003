// Turns raw rings into a valid, canonical Shape, or says why they are none.
//
// Valid is what GEOS calls valid: rings are simple, holes lie inside the outline and outside each other,
// rings meet only at single points, and the inside is in one piece.
//
// Canonical means that a region has only one representation. The outline runs anticlockwise and holes
// clockwise, so the inside is on the left of every edge. No vertex repeats, or lies on the line between its
// neighbours. Each ring starts at its least Point, and the holes are in ascending order.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "../../protocol/units.hpp"

namespace kerf {

/// Of several flaws, the first in this list is the one reported.
enum class Flaw {
  kOutside,   // A point beyond ±256 m, or not finite.
  kMany,      // Over kMaxShapeVertices, repeats aside, or over kMaxStrokePoints.
  kFew,       // No ring, a ring of under 3 distinct points, or a stroke of under kMinStrokePoints.
  kFlat,      // A ring on one line.
  kCrossing,  // Whatever else is invalid once it is on the grid.
};

/// "outside", "many", "few", "flat" or "crossing".
[[nodiscard]] std::string_view name_of(Flaw flaw);

struct GeometryRefusal {
  Flaw flaw{};
  std::string message;  // Such as "hole 2 crosses the outline near (5, 1)".
};

template <typename Value>
using OrRefusal = std::variant<Value, GeometryRefusal>;

/// An outline and its holes in metres, as a person writes them: in either winding, closed or not.
using RawShape = std::vector<std::vector<Vec2>>;

[[nodiscard]] OrRefusal<Shape> make_shape(const RawShape& rings);
[[nodiscard]] OrRefusal<Shape> make_shape(const Shape& rings);

struct CutInput {
  Shape shape;
  std::vector<Point> stroke;
};

/// Checks a shape and a stroke together, so that the flaw is the first that applies to either.
[[nodiscard]] OrRefusal<CutInput> make_cut_input(const RawShape& rings, std::span<const Vec2> stroke);

[[nodiscard]] std::size_t vertex_count(const Shape& shape);

}  // namespace kerf
