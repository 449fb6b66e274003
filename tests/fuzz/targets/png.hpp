// A PNG as a script: each chunk's type and data, with no length or checksum, and its pixels not compressed.
#pragma once

#include "tests/fuzz/targets/script.hpp"

namespace kerf::fuzz {

[[nodiscard]] Bytes png_from(Script in);

/// The script of a picture of 8 by 8 pixels. Unless it is interlaced, it shows a frame beside an island.
[[nodiscard]] Bytes small_png(int colour_type, int depth, bool interlaced);

}  // namespace kerf::fuzz
