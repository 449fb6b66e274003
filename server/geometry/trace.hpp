// Turns a picture's mask into shapes.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "../../protocol/units.hpp"

namespace kerf {

/// Which pixels of a picture are solid.
struct Mask {
  int width = 0;
  int height = 0;
  std::vector<bool> solid;  // Row by row, from the top.
};

inline constexpr double kMinTracedPixel =
    4.0 / kGridPerMetre;  // Lets pixels that meet at a corner be separated.
inline constexpr std::size_t kMaxTracedCorners = 1U << 18U;  // Before simplifying; bounds the memory.
inline constexpr std::size_t kMaxTracedVertices = 2048;      // After it, in all islands; bounds the time.

struct TraceOptions {
  double pixel = 0.01;   // A pixel's side in metres: kMinTracedPixel or more, and the picture within ±256 m.
  double tolerance = 0;  // How far, in metres, a ring may stray from the edges of the pixels.
  double min_area = 0;   // Smaller islands are left out and smaller holes are filled, in m².
  bool join_corners = false;  // Pixels that meet only at a corner get a narrow bridge.

  KERF_UNPACKS_AS(pixel, tolerance, min_area)
};

/// The islands of a mask, largest first, with the picture's middle at the origin and y up. Pixels that meet
/// only at a corner are not joined, unless that is asked for. Each island is a valid, canonical shape,
/// and no ring touches another. Gives nothing if the mask is too intricate: past a limit above, or
/// with an island of over kMaxShapeVertices.
[[nodiscard]] std::optional<std::vector<Shape>> trace_mask(const Mask& mask, const TraceOptions& options);

}  // namespace kerf
