#include "server/cli/arena_import_command.hpp"

#include <charconv>
#include <memory>
#include <ostream>
#include <stdexcept>

#include "server/arenas/catalog.hpp"
#include "server/settings/setting.hpp"
#include "server/tiled/importer.hpp"
#include "server/tiled/report.hpp"

namespace kerf {
namespace {

struct ArenaImportOptions {
  std::string map;
  std::string out;
  std::string pixels_per_metre;  // As text, so that 0 is refused and not taken for the default.
};

double pixels_per_metre_from(const std::string& text) {
  if (text.empty()) return 0;
  double scale = 0;
  const char* end = text.data() + text.size();
  if (std::from_chars(text.data(), end, scale).ptr != end || !tiled::kPixelsPerMetre.holds(scale)) {
    throw std::invalid_argument{"--pixels-per-metre must be a number from " +
                                spelled(tiled::kPixelsPerMetre.low) + " to " +
                                spelled(tiled::kPixelsPerMetre.high)};
  }
  return scale;
}

int import_arena(const ArenaImportOptions& options, Console& console) {
  const tiled::ImportResult result =
      tiled::import_map({options.map, options.out, pixels_per_metre_from(options.pixels_per_metre)});
  const std::string prefix = "kerf: " + tiled::one_line(options.map) + ": ";
  for (const std::string& note : result.notes) console.err << prefix << note << '\n';
  if (options.out.empty() && !(console.out << result.toml << std::flush))
    throw std::runtime_error{"cannot write to standard output"};
  if (!result.error.empty()) {
    console.err << prefix << "error: " << result.error << '\n';
    return kExitRefused;
  }
  if (!options.out.empty() && !arena_name_of(options.out)) {
    console.err << "kerf: rename the arena before you serve it: " << kArenaNameRule << '\n';
  }
  return kExitOk;
}

}  // namespace

Command arena_import_command() {
  const auto options = std::make_shared<ArenaImportOptions>();
  return {.path = {"arena", "import"},
          .summary = "Turn a map from the Tiled editor into an arena, and name what is left out",
          .examples = "  kerf arena import levels/castle.tmx --out arenas/castle.toml",
          .flags = {{"MAP", "", "The map, as TMX or JSON", &options->map, true},
                    {"--out", "FILE", "Write the arena here, with its pictures, and not to standard output",
                     &options->out},
                    {"--pixels-per-metre", "N", "The scale; by default, a tile is a metre wide",
                     &options->pixels_per_metre}},
          .run = [options](Console& console) { return import_arena(*options, console); }};
}

}  // namespace kerf
