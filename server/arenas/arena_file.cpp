// The only place where an arena's text and sprites come from the disk.
#include <algorithm>
#include <fstream>
#include <stdexcept>
#include <system_error>

#include "kerf/server/arenas/loader.hpp"

namespace kerf {
namespace {

namespace fs = std::filesystem;

void refuse_unreadable(const std::error_code& error) {
  if (error) throw std::invalid_argument{"it cannot be read: " + error.message()};
}

Bytes read_small_file(const fs::path& path, std::size_t limit) {
  std::error_code error;
  const bool regular = fs::is_regular_file(path, error);  // A pipe or a device may never end.
  refuse_unreadable(error);
  if (!regular) throw std::invalid_argument{"it is not a regular file"};
  const std::uintmax_t size = fs::file_size(path, error);
  refuse_unreadable(error);
  if (size > limit) {
    throw std::invalid_argument{"it is too large: " + std::to_string(size) + " bytes, and the limit is " +
                                std::to_string(limit)};
  }
  Bytes bytes(size);
  errno = EIO;
  if (!std::ifstream{path, std::ios::binary}.read(reinterpret_cast<char*>(bytes.data()),
                                                  static_cast<std::streamsize>(size))) {
    refuse_unreadable({errno, std::generic_category()});
  }
  return bytes;
}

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

Arena read_arena_file(const fs::path& file, std::string name) {
  Bytes text;
  try {
    text = read_small_file(file, kMaxArenaFileBytes);
  } catch (const std::invalid_argument& error) {
    throw ArenaError{{.file = file.string(), .cause = error.what()}};
  }
  const fs::path folder = file.has_parent_path() ? file.parent_path() : ".";
  return parse_arena({std::move(name),
                      file.string(),
                      {reinterpret_cast<const char*>(text.data()), text.size()},
                      [&](const std::string& path) { return read_file_within(folder, path); }});
}

}  // namespace kerf
