// The exact cut. docs/cutting.md has the rule.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "../../protocol/units.hpp"

namespace kerf {

struct CutResult {
  /// Two or more valid, canonical shapes, largest first; or none, when the shape is untouched.
  /// A piece may have more than kMaxShapeVertices: what becomes of such a cut is the caller's choice.
  std::vector<Shape> pieces;
  /// What the cut cost, as a count that depends on the input alone. A unit takes some 10 ns.
  /// Another release may count differently.
  std::uint64_t work = 0;
};

/// The connected faces of `shape` with `stroke` taken out. Vertices of `shape` that survive keep their
/// coordinates and their order. `shape` must be canonical (see shape.hpp), and the stroke's points in_range
/// and at most kMaxStrokePoints. Any thread may call it: each keeps scratch memory of its own.
[[nodiscard]] CutResult cut(const Shape& shape, std::span<const Point> stroke);

}  // namespace kerf
