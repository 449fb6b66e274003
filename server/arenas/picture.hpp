// Decodes a PNG, and reads what tracing needs from it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "protocol/units.hpp"
#include "server/geometry/trace.hpp"

namespace kerf {

inline constexpr std::uint32_t kMaxPictureSide = 4096;  // In pixels: a texture that every client can hold.

/// A rectangle of pixels, from the top left.
struct PixelFrame {
  int x = 0;
  int y = 0;
  int width = 0;
  int height = 0;
};

struct Picture {
  int width = 0;
  int height = 0;
  Bytes pixels;  // Red, green, blue and alpha, row by row from the top.
};

/// Takes a PNG of any colour type and depth. Throws std::invalid_argument with the cause; for a picture that
/// is too large, from its header alone.
[[nodiscard]] Picture decode_png(ByteView png);

/// Says that a file is not what is wanted, and what it is instead if that is known: "it is a JPEG, not a
/// PNG".
[[nodiscard]] std::string wrong_format(ByteView file, std::string_view wanted);

struct Silhouette {
  Mask mask;
  Bytes alphas;     // Of each pixel of the mask.
  Colour colour{};  // The mean of the solid pixels.
};

/// A pixel is solid if its alpha, out of 255, is `least_alpha` or more. `frame` must lie within the picture.
[[nodiscard]] Silhouette silhouette_of(const Picture& picture, PixelFrame frame, std::uint32_t least_alpha);

}  // namespace kerf
