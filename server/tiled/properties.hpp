// Tiled's custom properties.
#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "server/tiled/document.hpp"

namespace kerf::tiled {

// NOLINTNEXTLINE(bugprone-exception-escape): Json's destructor allocates.
struct Property {
  Json value;                    // Text, a number or a flag; null for a list or an empty class.
  std::filesystem::path folder;  // Of the file that sets it, where a relative path starts.
};

/// By name. Each member of a class is a property of its own, such as "path.seconds".
using Properties = std::map<std::string, Property>;

/// Adds those of a map, layer, tileset, tile or object, in place of any of the same name. Throws ImportError.
void read_properties(const Json& node, const std::filesystem::path& folder, Properties& properties);

/// Adds those of `parent` that `properties` lacks.
inline void inherit(Properties& properties, const Properties& parent) {
  properties.insert(parent.begin(), parent.end());
}

/// Roughly the memory that they take.
[[nodiscard]] std::size_t bytes_of(const Properties& properties);

}  // namespace kerf::tiled
