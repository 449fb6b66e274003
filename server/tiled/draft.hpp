// An arena while it is being put together from a map.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "server/tiled/document.hpp"
#include "server/tiled/figure.hpp"
#include "server/tiled/map.hpp"
#include "server/tiled/output_folder.hpp"
#include "server/tiled/report.hpp"

namespace kerf::tiled {

// NOLINTNEXTLINE(bugprone-exception-escape): Json's destructor allocates.
struct Table {
  Json keys = Json::object();
  std::string where;  // The object that it comes from.
};

// NOLINTNEXTLINE(bugprone-exception-escape): Json's destructor allocates.
struct PlaceDraft {
  Table table;
  const MapObject* object = nullptr;
  Figure figure;
  std::size_t shape = 0;  // An index of Draft::shapes.
};

/// Names of one kind, which must all differ.
class UniqueNames {
 public:
  /// `wanted` if it is free, and otherwise the same with a number.
  [[nodiscard]] std::string claim(const std::string& wanted);
  /// The same for a name that the designer chose, with a note if it has to change.
  [[nodiscard]] std::string claim(const std::string& wanted, const std::string& where, Notes& notes);

 private:
  std::set<std::string> taken_;
  std::map<std::string, int> repeats_;
};

struct Draft {
  const Map& map;
  double pixels_per_metre;
  OutputFolder& folder;
  Notes& notes;

  Table top{.where = "map"};
  std::vector<Table> shapes;
  std::vector<PlaceDraft> places;
  std::vector<Table> ropes;
  std::vector<Table> joints;
  std::vector<Table> walls;
  std::vector<Table> zones;
  std::vector<Table> spawners;
  UniqueNames place_names;

  [[nodiscard]] Figure figure(const MapObject& object) const {
    return figure_of(object, map.size, pixels_per_metre);
  }
};

struct ArenaText {
  std::string toml;
  std::map<std::uint32_t, std::string> origins;  // The first line of each table, and where it comes from.
};

[[nodiscard]] ArenaText text_of(const Draft& draft);

}  // namespace kerf::tiled
