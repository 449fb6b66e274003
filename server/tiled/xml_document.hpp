#pragma once

#include <string>

#include "server/tiled/document.hpp"

namespace kerf::tiled {

/// A TMX, TSX or TX file, laid out as Tiled's JSON is, but with every value as text. Throws ImportError.
[[nodiscard]] Json parse_xml(const std::string& text);

}  // namespace kerf::tiled
