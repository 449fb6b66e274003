// Finds the tile that an object's global id stands for.
#pragma once

#include <filesystem>
#include <map>
#include <span>

#include "server/tiled/document.hpp"
#include "server/tiled/map.hpp"

namespace kerf::tiled {

/// Reads each external tileset once, and only if an object uses it.
class TilesetReader {
 public:
  explicit TilesetReader(DocumentReader& documents) : documents_{documents} {}

  /// `tilesets` are those of a map or a template, which lies in `folder`. Throws ImportError.
  [[nodiscard]] Tile find(std::uint32_t gid, std::span<const Json> tilesets,
                          const std::filesystem::path& folder);

 private:
  DocumentReader& documents_;
  std::map<std::filesystem::path, Json> files_;
};

}  // namespace kerf::tiled
