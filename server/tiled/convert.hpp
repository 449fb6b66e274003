#pragma once

#include "server/tiled/draft.hpp"

namespace kerf::tiled {

/// With `pixels_per_metre` at 0, the map decides the scale. Throws ImportError.
[[nodiscard]] ArenaText convert(const Map& map, double pixels_per_metre, OutputFolder& folder, Notes& notes);

}  // namespace kerf::tiled
