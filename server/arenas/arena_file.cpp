// The only code that reads an arena's text and sprites from the disk.
#include <algorithm>
#include <stdexcept>
#include <system_error>

#include "server/arenas/loader.hpp"
#include "server/game/allowed.hpp"
#include "server/settings/small_file.hpp"

namespace kerf {
namespace {

namespace fs = std::filesystem;

Bytes read_file_within(const fs::path& folder, std::string relative) {
  if (relative.find('\0') != std::string::npos) throw std::invalid_argument{"it is not a file's name"};
  std::ranges::replace(relative, '\\', '/');
  std::error_code error;
  const fs::path home = fs::canonical(folder, error);
  refuse_unreadable(error);
  const auto refuse_outside = [&](const fs::path& path) {
    if (std::ranges::mismatch(home, path).in1 != home.end()) {
      throw std::invalid_argument{"it lies outside the arena's folder"};
    }
  };
  if (relative.starts_with('/')) {
    throw std::invalid_argument{"an absolute path may lie outside the arena's folder; give a relative one"};
  }
  refuse_outside((home / relative).lexically_normal());
  const fs::path real = fs::canonical(home / relative, error);  // With every link followed.
  refuse_unreadable(error);
  refuse_outside(real);
  return read_small_file(real, allowed::kSpriteBytes);
}

}  // namespace

Arena read_arena_file(const fs::path& file, std::string name, std::vector<SettingFault>* warnings) {
  Bytes text;
  try {
    text = read_small_file(file, kMaxArenaFileBytes);
  } catch (const std::invalid_argument& error) {
    throw SettingError{{.file = file.string(), .cause = error.what()}};
  }
  const fs::path folder = file.has_parent_path() ? file.parent_path() : ".";
  return parse_arena({std::move(name),
                      file.string(),
                      {reinterpret_cast<const char*>(text.data()), text.size()},
                      [&](const std::string& path) { return read_file_within(folder, path); },
                      warnings});
}

}  // namespace kerf
