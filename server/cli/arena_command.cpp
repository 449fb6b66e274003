#include "server/cli/arena_command.hpp"

#include <algorithm>
#include <fstream>
#include <iomanip>
#include <memory>
#include <ostream>
#include <system_error>

#include <nlohmann/json.hpp>

#include "server/arenas/arena_svg.hpp"
#include "server/arenas/catalog.hpp"
#include "server/arenas/loader.hpp"
#include "server/geometry/measure.hpp"
#include "server/geometry/parts.hpp"
#include "server/geometry/shape.hpp"

namespace kerf {
namespace {

struct ArenaCheckOptions {
  std::string file;
  std::string svg;
  bool json = false;
};

/// A shape as its file names it: the islands of a sprite are added up.
struct ShapeSummary {
  std::string name;
  double area = 0;
  std::size_t vertices = 0;
  std::size_t holes = 0;
  std::size_t islands = 0;
  std::size_t parts = 0;
};

std::vector<ShapeSummary> summarise_shapes(const Arena& arena) {
  std::vector<ShapeSummary> summaries;
  for (const ArenaShape& island : arena.shapes) {
    if (summaries.empty() || summaries.back().name != island.name) summaries.push_back({island.name});
    ShapeSummary& sum = summaries.back();
    sum.area += area_of(*island.shape);
    sum.vertices += vertex_count(*island.shape);
    sum.holes += island.shape->size() - 1;
    sum.islands += 1;
    sum.parts += convex_parts(*island.shape).parts.size();
  }
  return summaries;
}

void print_check_json(const nlohmann::ordered_json& json, std::ostream& out) {
  // A file's name need not be UTF-8.
  out << json.dump(-1, ' ', false, nlohmann::ordered_json::error_handler_t::replace) << '\n';
}

nlohmann::ordered_json json_of_fault(const SettingFault& fault) {
  return {{"message", fault.text()},
          {"file", fault.file},
          {"line", fault.line},
          {"key", fault.key},
          {"cause", fault.cause}};
}

void print_shapes_as_json(const Arena& arena, std::span<const SettingFault> warnings, std::ostream& out) {
  nlohmann::ordered_json json;
  for (const ShapeSummary& shape : summarise_shapes(arena)) {
    json["shapes"].push_back({{"name", shape.name},
                              {"area", shape.area},
                              {"vertices", shape.vertices},
                              {"holes", shape.holes},
                              {"islands", shape.islands},
                              {"parts", shape.parts}});
  }
  json["warnings"] = nlohmann::ordered_json::array();
  for (const SettingFault& warning : warnings) json["warnings"].push_back(json_of_fault(warning));
  print_check_json(json, out);
}

void print_shapes_as_table(const Arena& arena, std::ostream& out) {
  out << "mode " << arena.mode << ", " << arena.size.x << " by " << arena.size.y << " m, " << arena.seconds
      << " s, " << arena.min_players << " to " << arena.max_players << " players\n"
      << "places " << arena.places.size() << ", spawners " << arena.spawners.size() << ", walls "
      << arena.walls.size() << ", zones " << arena.zones.size() << ", ropes and joints "
      << arena.joints.size() << "\n\n"
      << "   area m²  vertices  holes  islands  parts  shape\n";
  for (const ShapeSummary& shape : summarise_shapes(arena)) {
    out << std::fixed << std::setprecision(4) << std::setw(10) << shape.area << std::setw(10)
        << shape.vertices << std::setw(7) << shape.holes << std::setw(9) << shape.islands << std::setw(7)
        << shape.parts << "  " << shape.name << '\n';
  }
}

void write_arena_svg(const Arena& arena, const ArenaCheckOptions& options) {
  std::error_code absent;
  if (std::filesystem::equivalent(options.svg, options.file, absent)) {
    throw std::invalid_argument{"--svg names the arena's own file"};
  }
  std::ofstream file{options.svg};
  if (!(file << arena_svg(arena) << std::flush)) {
    throw std::system_error{errno, std::generic_category(), "cannot write " + options.svg};
  }
}

int check_arena_file(const ArenaCheckOptions& options, Console& console) {
  try {
    const std::optional<std::string> name = arena_name_of(options.file);
    std::vector<SettingFault> warnings;
    const Arena arena = read_arena_file(options.file, name.value_or("unnamed"), &warnings);
    for (const SettingFault& warning : warnings) console.err << "kerf: warning: " << warning.text() << '\n';
    if (!name) console.err << "kerf: rename this file before you serve it: " << kArenaNameRule << '\n';
    if (!options.svg.empty()) write_arena_svg(arena, options);
    if (options.json) {
      print_shapes_as_json(arena, warnings, console.out);
    } else {
      print_shapes_as_table(arena, console.out);
    }
    return kExitOk;
  } catch (const SettingError& error) {
    console.err << "kerf: " << error.what() << '\n';
    if (options.json) {
      nlohmann::ordered_json json{{"error", "bad_arena"}};
      json.update(json_of_fault(error.fault()));
      print_check_json(json, console.out);
    }
    return kExitRefused;
  }
}

}  // namespace

Command arena_check_command() {
  const auto options = std::make_shared<ArenaCheckOptions>();
  return {.path = {"arena", "check"},
          .summary = "Load an arena, and list its shapes or say what is wrong with it",
          .examples = "  kerf arena check arenas/castle.toml --svg castle.svg",
          .flags = {{"FILE", "", "The arena's TOML file", &options->file, true},
                    {"--json", "", "Print JSON", &options->json},
                    {"--svg", "OUT", "Draw the arena as it starts, and each of its shapes", &options->svg}},
          .run = [options](Console& console) { return check_arena_file(*options, console); }};
}

}  // namespace kerf
