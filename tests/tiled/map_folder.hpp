// What the tests here share: the saved map, and small maps made on the spot.
#pragma once

#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>

#include "server/tiled/importer.hpp"
#include "tests/arenas/arena_folder.hpp"

namespace kerf::tiled {

inline const std::filesystem::path kSavedMaps = KERF_TEST_DATA "/tiled";
inline const std::string kBoxObject = R"(<object id="1" name="box" x="40" y="40" width="20" height="20"/>)";

inline std::string text_of_file(const std::filesystem::path& file) {
  std::ostringstream text;
  text << std::ifstream{file, std::ios::binary}.rdbuf();
  return text.str();
}

/// A map of 10 by 10 m, at 10 pixels a metre.
inline std::string xml_map(const std::string& content) {
  return R"(<map orientation="orthogonal" width="10" height="10" tilewidth="10" tileheight="10">)" + content +
         "</map>";
}

inline std::string xml_layer(const std::string& objects) {
  return R"(<objectgroup name="L">)" + objects + "</objectgroup>";
}

inline std::string json_map(const std::string& objects, const std::string& more = "") {
  return R"({"type":"map","width":10,"height":10,"tilewidth":10,"tileheight":10,)" + more +
         R"("layers":[{"type":"objectgroup","name":"L","objects":[)" + objects + "]}]}";
}

inline std::string repeated(const std::string& text, std::size_t times) {
  std::string all;
  for (std::size_t i = 0; i < times; ++i) all += text;
  return all;
}

/// A folder with a copy of the saved map's art.
class MapFolder : public ArenaFolder {
 public:
  MapFolder() { std::filesystem::copy(kSavedMaps / "art", path() / "art"); }

  [[nodiscard]] ImportResult import_text(const std::string& map, double pixels_per_metre = 0) const {
    write("map", map);
    return import_map({.map = path() / "map", .pixels_per_metre = pixels_per_metre});
  }
};

inline ImportResult imported(const std::string& map) { return MapFolder{}.import_text(map); }

}  // namespace kerf::tiled
