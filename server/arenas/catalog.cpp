#include "server/arenas/catalog.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "server/arenas/builtin_files.hpp"
#include "server/arenas/loader.hpp"
#include "server/game/allowed.hpp"
#include "server/settings/setting.hpp"

namespace kerf {

namespace {

using ArenasByName = std::map<std::string, std::shared_ptr<const Arena>>;

static_assert(allowed::kNameBytes == 64, "kArenaNameRule states it");

bool is_arena_file(const std::filesystem::path& file) {
  return lower_cased(file.extension().string()) == ".toml" && !file.filename().string().starts_with('.');
}

Bytes builtin_sprite(const std::string& path) {
  for (const auto& [file, bytes] : builtin_arena_files()) {
    if (file == path) return {bytes.begin(), bytes.end()};
  }
  throw std::invalid_argument{"it is not built in"};
}

ArenasByName parse_builtin_arenas() {
  ArenasByName arenas;
  for (const auto& [file, text] : builtin_arena_files()) {
    if (!is_arena_file(file)) continue;
    const std::string name = arena_name_of(file).value();
    arenas[name] =
        std::make_shared<const Arena>(parse_arena({name, std::string{file}, text, builtin_sprite}));
  }
  return arenas;
}

/// In order, so that of two bad files the same one is always reported.
std::vector<std::filesystem::path> arena_files_in(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> files;
  try {
    for (const auto& entry : std::filesystem::directory_iterator{folder}) {
      if (is_arena_file(entry.path())) files.push_back(entry.path());
    }
  } catch (const std::filesystem::filesystem_error& error) {
    throw SettingError{
        {.file = folder.string(), .cause = "the folder cannot be read: " + error.code().message()}};
  }
  if (files.size() > kMaxFolderArenas) {
    throw SettingError{{.file = folder.string(),
                        .cause = "it holds " + std::to_string(files.size()) + " arenas, and the limit is " +
                                 std::to_string(kMaxFolderArenas)}};
  }
  std::ranges::sort(files);
  return files;
}

ArenasByName read_arena_folder(const std::filesystem::path& folder, std::vector<SettingFault>& warnings) {
  ArenasByName arenas;
  for (const std::filesystem::path& file : arena_files_in(folder)) {
    const std::optional<std::string> name = arena_name_of(file);
    if (!name) throw SettingError{{.file = file.string(), .cause = std::string{kArenaNameRule}}};
    if (arenas.contains(*name)) {
      throw SettingError{
          {.file = file.string(), .cause = "another file also gives the name " + in_quotes(*name)}};
    }
    arenas[*name] = std::make_shared<const Arena>(read_arena_file(file, *name, &warnings));
  }
  return arenas;
}

}  // namespace

ArenaCatalog::ArenaCatalog(const std::filesystem::path& folder, bool has_builtin) {
  static const ArenasByName builtin = parse_builtin_arenas();
  ArenasByName all = folder.empty() ? ArenasByName{} : read_arena_folder(folder, warnings_);
  if (has_builtin) all.insert(builtin.begin(), builtin.end());
  if (all.empty())
    throw SettingError{
        {.file = folder.string(), .cause = "there is no arena, and the built-in ones are off"}};
  for (const auto& [name, arena] : all) {
    arenas_.push_back(arena);
    files_.add(*arena);
  }
}

std::shared_ptr<const Arena> ArenaCatalog::find(std::string_view name) const {
  const auto found = std::ranges::find(arenas_, lower_cased(name), &Arena::name);
  return found == arenas_.end() ? nullptr : *found;
}

std::optional<std::string> arena_name_of(const std::filesystem::path& file) {
  std::string name = lower_cased(file.stem().string());
  const bool safe = name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_") == std::string::npos;
  if (!safe || name.empty() || name.size() > allowed::kNameBytes) return std::nullopt;
  return name;
}

}  // namespace kerf
