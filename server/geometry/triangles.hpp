// A shape as triangles, for drawing it.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "../../protocol/units.hpp"

namespace kerf {

/// Anticlockwise. Vertices are numbered through the outline, and on through each hole in turn.
using TriangleIndices = std::array<std::uint32_t, 3>;

/// Triangles that cover a canonical shape exactly, none of them flat and no two overlapping.
/// Any thread may call it.
[[nodiscard]] std::vector<TriangleIndices> triangulate(const Shape& shape);

}  // namespace kerf
