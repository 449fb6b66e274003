// Turns a map from the Tiled editor into an arena. docs/tiled.md has the rules.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "protocol/units.hpp"

namespace kerf::tiled {

inline constexpr Range kPixelsPerMetre{0.01, 100'000};

struct ImportOptions {
  std::filesystem::path map;
  std::filesystem::path out;    // If it is empty, nothing is written and paths are relative to the map.
  double pixels_per_metre = 0;  // With 0, the map's property of that name, or else a tile's width.
};

struct ImportResult {
  std::string toml;                // Empty if the map cannot be read.
  std::vector<std::string> notes;  // What was left out or changed, then the loader's warnings; a line each.
  std::string error;               // Why the map or its arena was refused. If so, nothing was written.
};

/// Throws std::invalid_argument if `out` may not be replaced, and std::system_error if it cannot be written.
[[nodiscard]] ImportResult import_map(const ImportOptions& options);

}  // namespace kerf::tiled
