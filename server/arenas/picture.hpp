// Reads what tracing needs from a PNG.
#pragma once

#include <cstdint>

#include "protocol/units.hpp"
#include "server/geometry/trace.hpp"

namespace kerf {

inline constexpr std::uint32_t kMaxPictureSide = 4096;  // In pixels: a texture that every client can hold.

struct Silhouette {
  Mask mask;
  Colour colour{};  // The mean of the solid pixels.
};

/// Takes a PNG of any colour type and depth. A pixel is solid if its alpha, out of 255, is `least_alpha` or
/// more. Throws std::invalid_argument with the cause; for a picture that is too large, from its header alone.
[[nodiscard]] Silhouette read_silhouette(ByteView png, std::uint32_t least_alpha);

}  // namespace kerf
