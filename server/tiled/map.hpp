// A Tiled map with its layers flattened, and its tilesets and templates applied. Lengths are pixels, and y
// runs down.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "protocol/units.hpp"
#include "server/tiled/properties.hpp"
#include "server/tiled/report.hpp"

namespace kerf::tiled {

struct Tile {
  std::filesystem::path image;
  Vec2 size;
  std::optional<Vec2> corner;  // Its top left in the image, unless it is the whole image.
  Vec2 alignment{0, 1};        // Where an object's position is on it, from (0, 0) at the top left to (1, 1).
  Vec2 offset;
  bool keeps_aspect = false;
  bool flipped_x = false;
  bool flipped_y = false;
  std::string class_name;
  Properties properties;
  std::vector<std::string> unused;  // What it has that an arena cannot, such as "its tile's animation".
};

enum class Outline : std::uint8_t { kRectangle, kEllipse, kCapsule, kPolygon, kPolyline, kPoint, kText };

struct MapObject {
  std::uint32_t id = 0;
  std::string name;
  std::string where;  // Its layer, id and name, for messages.
  std::string class_name;
  std::vector<std::string> layer_words;  // The class and the name of its layer, then of each group around it.
  Outline outline = Outline::kRectangle;
  Vec2 position;
  Vec2 size;
  double rotation = 0;       // Degrees clockwise about `position`.
  std::vector<Vec2> points;  // From `position`.
  std::optional<Tile> tile;
  bool visible = true;
  std::size_t z_order = 0;  // Tiled draws the greater over the lesser.
  Properties properties;
};

struct ImageLayer {
  std::string where;
  std::filesystem::path image;
  Vec2 offset;
  bool repeats = false;
};

struct Map {
  Vec2 size;
  double tile_width = 0;
  Properties properties;
  std::vector<ImageLayer> images;  // The visible ones, from the back.
  std::vector<MapObject> objects;  // The visible ones, in the order of the file.
};

/// Throws ImportError.
[[nodiscard]] Map read_map(const std::filesystem::path& file, Notes& notes);

}  // namespace kerf::tiled
