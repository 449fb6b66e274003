// kerf::geometry: exact cuts of polygons with holes, and what a game does with the pieces.
//
//   const kerf::RawShape plank{{{0, 0}, {4, 0}, {4, 1}, {0, 1}}};
//   const std::vector<kerf::Vec2> stroke{{1, -1}, {1, 2}};
//   const auto checked = kerf::make_cut_input(plank, stroke);
//   if (const auto* input = std::get_if<kerf::CutInput>(&checked)) {
//     for (const kerf::Shape& piece : kerf::cut(input->shape, input->stroke).pieces) use(piece);
//   }
//
// Whatever takes a Shape wants one that came from this library: from make_shape, cut or trace_mask.
// Any thread may call any of it. docs/cutting.md has the rule of the cut.
#pragma once

#include "server/geometry/collision.hpp"
#include "server/geometry/cut.hpp"
#include "server/geometry/measure.hpp"
#include "server/geometry/parts.hpp"
#include "server/geometry/shape.hpp"
#include "server/geometry/trace.hpp"
#include "server/geometry/triangles.hpp"
