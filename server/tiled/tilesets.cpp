#include "server/tiled/tilesets.hpp"

#include <algorithm>
#include <cmath>

#include "server/settings/setting.hpp"

namespace kerf::tiled {
namespace {

// The top four bits of a global id are flags. Objects use only the first two.
constexpr std::uint32_t kFlippedX = 1U << 31U;
constexpr std::uint32_t kFlippedY = 1U << 30U;
constexpr std::uint32_t kIdBits = (1U << 28U) - 1;

Vec2 alignment_from(const std::string& name) {
  if (name == "unspecified") return {0, 1};
  return {name.ends_with("left")    ? 0
          : name.ends_with("right") ? 1
                                    : 0.5,
          name.starts_with("top")      ? 0
          : name.starts_with("bottom") ? 1
                                       : 0.5};
}

void locate_in_sheet(const Json& tileset, std::uint32_t id, Tile& tile) {
  tile.size = {number_in(tileset, "tilewidth"), number_in(tileset, "tileheight")};
  const Vec2 sheet{number_in(tileset, "imagewidth"), number_in(tileset, "imageheight")};
  const double margin = whole_in(tileset, "margin");
  const double spacing = whole_in(tileset, "spacing");
  const Vec2 step = tile.size + Vec2{spacing, spacing};
  double columns = whole_in(tileset, "columns");
  if (columns == 0) columns = std::floor((sheet.x - margin + spacing) / std::max(step.x, 1.0));
  if (columns < 1 || id >= number_in(tileset, "tilecount", kIdBits))
    throw ImportError{"it has no tile " + std::to_string(id)};
  const Vec2 corner{margin + std::fmod(id, columns) * step.x, margin + std::floor(id / columns) * step.y};
  if (corner != Vec2{} || tile.size != sheet) tile.corner = corner;
}

/// Since Tiled 1.9, a tile with an image of its own may use only a part of it.
void locate_in_image(const Json& entry, Tile& tile) {
  const Vec2 whole{number_in(entry, "imagewidth"), number_in(entry, "imageheight")};
  const Vec2 corner{number_in(entry, "x"), number_in(entry, "y")};
  tile.size = {number_in(entry, "width", whole.x), number_in(entry, "height", whole.y)};
  if (corner != Vec2{} || tile.size != whole) tile.corner = corner;
}

Tile tile_in(const Json& tileset, std::uint32_t id, const std::filesystem::path& folder) {
  const std::span<const Json> entries = list_in(tileset, "tiles");
  const auto found = std::ranges::find(entries, id, [](const Json& entry) { return whole_in(entry, "id"); });
  const Json blank = Json::object();
  const Json& entry = found == entries.end() ? blank : *found;

  Tile tile;
  if (const std::string sheet = text_in(tileset, "image"); !sheet.empty()) {
    tile.image = path_from(folder, sheet);
    locate_in_sheet(tileset, id, tile);
  } else if (const std::string image = text_in(entry, "image"); !image.empty()) {
    tile.image = path_from(folder, image);
    locate_in_image(entry, tile);
  } else {
    throw ImportError{"it has no image file for tile " + std::to_string(id)};
  }
  if (tile.size.x < 1 || tile.size.y < 1)
    throw ImportError{"it gives no size for tile " + std::to_string(id)};

  tile.alignment = alignment_from(text_in(tileset, "objectalignment", "unspecified"));
  if (const auto offset = tileset.find("tileoffset"); offset != tileset.end()) {
    tile.offset = {number_in(*offset, "x"), number_in(*offset, "y")};
  }
  tile.keeps_aspect = text_in(tileset, "fillmode") == "preserve-aspect-fit";
  tile.class_name = class_in(entry);
  read_properties(tileset, folder, tile.properties);
  read_properties(entry, folder, tile.properties);
  if (entry.contains("animation")) tile.unused.emplace_back("its tile's animation");
  if (entry.contains("objectgroup")) tile.unused.emplace_back("its tile's collision shapes");
  if (!text_in(tileset, "transparentcolor").empty()) {
    tile.unused.emplace_back("its tileset's transparent colour; give the picture an alpha channel");
  }
  return tile;
}

}  // namespace

Tile TilesetReader::find(std::uint32_t gid, std::span<const Json> tilesets,
                         const std::filesystem::path& folder) {
  const std::uint32_t id = gid & kIdBits;
  const Json* owner = nullptr;
  std::uint32_t first = 0;
  for (const Json& tileset : tilesets) {
    if (const std::uint32_t start = whole_in(tileset, "firstgid"); start <= id && start > first) {
      owner = &tileset;
      first = start;
    }
  }
  if (!owner) throw ImportError{"no tileset has tile " + std::to_string(id)};
  const std::string source = text_in(*owner, "source");
  Tile tile = within("tileset " + in_quotes(source.empty() ? text_in(*owner, "name") : source), [&] {
    if (source.empty()) return tile_in(*owner, id - first, folder);
    const std::filesystem::path file = path_from(folder, source);
    if (!files_.contains(file)) files_.emplace(file, documents_.read(file, "tileset"));
    return tile_in(files_.at(file), id - first, file.parent_path());
  });
  tile.flipped_x = (gid & kFlippedX) != 0;
  tile.flipped_y = (gid & kFlippedY) != 0;
  return tile;
}

}  // namespace kerf::tiled
