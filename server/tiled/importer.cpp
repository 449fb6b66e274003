#include "server/tiled/importer.hpp"

#include <iterator>

#include "server/arenas/loader.hpp"
#include "server/tiled/convert.hpp"
#include "server/tiled/map.hpp"
#include "server/tiled/output_folder.hpp"

namespace kerf::tiled {
namespace {

/// Names the object in place of the line, since the map is what the designer edits.
std::string in_terms_of_map(const SettingFault& fault, const ArenaText& text) {
  const auto next = text.origins.upper_bound(fault.line);
  const std::string where = next == text.origins.begin() ? "map" : std::prev(next)->second;
  return one_line(where + ": " + (fault.key.empty() ? "" : fault.key + ": ") + fault.cause);
}

/// Throws ImportError unless the arena loads.
void load_as_a_server_would(const ArenaText& text, const OutputFolder& folder, Notes& notes) {
  const auto read_file = [&](const std::string& name) {
    if (name.starts_with("../"))
      throw std::invalid_argument{"it lies outside the map's folder; --out copies it beside the arena"};
    return folder.read(name);
  };
  if (text.toml.size() > kMaxArenaFileBytes) {
    throw ImportError{"its arena takes " + std::to_string(text.toml.size()) + " bytes, and the limit is " +
                      std::to_string(kMaxArenaFileBytes)};
  }
  std::vector<SettingFault> warnings;
  try {
    (void)parse_arena({"imported", "", text.toml, read_file, &warnings});
  } catch (const SettingError& error) {
    throw ImportError{in_terms_of_map(error.fault(), text)};
  }
  for (const SettingFault& warning : warnings) notes.add("warning", in_terms_of_map(warning, text));
}

}  // namespace

ImportResult import_map(const ImportOptions& options) {
  const bool writes = !options.out.empty();
  if (writes && !(options.out.has_filename() && may_overwrite(options.out))) {
    throw std::invalid_argument{
        one_line(options.out.string()) +
        " is not a file that an import wrote, or it was edited since; delete it, or choose another --out"};
  }
  ImportResult result;
  Notes notes;
  try {
    OutputFolder folder{(writes ? options.out : options.map).parent_path(), writes};
    const ArenaText text = convert(read_map(options.map, notes), options.pixels_per_metre, folder, notes);
    result.toml = text.toml;
    load_as_a_server_would(text, folder, notes);
    if (writes) folder.write(options.out, text.toml, notes);
  } catch (const ImportError& error) {
    result.error = error.what();
  }
  result.notes = std::move(notes.lines);
  return result;
}

}  // namespace kerf::tiled
