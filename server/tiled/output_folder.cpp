#include "server/tiled/output_folder.hpp"

#include <cerrno>
#include <cstdio>
#include <system_error>

#include <unistd.h>

#include "server/arenas/loader.hpp"
#include "server/game/allowed.hpp"
#include "server/settings/setting.hpp"
#include "server/settings/small_file.hpp"

namespace kerf::tiled {
namespace {

namespace fs = std::filesystem;

/// With links followed, as the loader follows them.
fs::path real_path(const fs::path& path) {
  const fs::path absolute = fs::absolute(path.empty() ? "." : path);
  std::error_code error;
  const fs::path real = fs::weakly_canonical(absolute, error);
  return error ? absolute.lexically_normal() : real;
}

/// A link to nothing counts too.
bool is_taken(const fs::path& path) {
  std::error_code absent;
  return fs::exists(fs::symlink_status(path, absent));
}

bool have_same_bytes(const fs::path& a, const fs::path& b) {
  try {
    return read_small_file(a, allowed::kSpriteBytes) == read_small_file(b, allowed::kSpriteBytes);
  } catch (const std::invalid_argument&) {
    return false;
  }
}

/// Fails if the file is there already.
void write_new_file(const fs::path& path, const Bytes& bytes) {
  std::FILE* file = std::fopen(path.c_str(), "wbx");
  if (!file) throw std::system_error{errno, std::generic_category(), "cannot write " + path.string()};
  const bool is_whole = std::fwrite(bytes.data(), 1, bytes.size(), file) == bytes.size();
  if (std::fclose(file) == 0 && is_whole) return;
  const int cause = errno;
  std::error_code ignored;
  fs::remove(path, ignored);
  throw std::system_error{cause, std::generic_category(), "cannot write " + path.string()};
}

}  // namespace

OutputFolder::OutputFolder(const fs::path& folder, bool copies)
    : folder_{real_path(folder)}, copies_{copies} {}

std::string OutputFolder::name_of(const fs::path& file) {
  const fs::path source = real_path(file);
  if (const auto known = names_.find(source); known != names_.end()) return known->second;
  std::string name = source.lexically_relative(folder_).generic_string();
  if (copies_ && name.starts_with("../")) name = name_for_copy(source);
  sources_[name] = source;
  return names_[source] = name;
}

std::string OutputFolder::name_for_copy(const fs::path& source) const {
  std::string name = source.filename();
  for (int number = 2;; ++number) {
    if (is_taken(folder_ / name) ? !fs::is_symlink(folder_ / name) && have_same_bytes(folder_ / name, source)
                                 : !sources_.contains(name)) {
      return name;
    }
    name = source.stem().string() + '-' + std::to_string(number) + source.extension().string();
  }
}

Bytes OutputFolder::read(const std::string& name) const {
  const auto source = sources_.find(name);
  if (source == sources_.end()) throw std::invalid_argument{"give each file a property of its own"};
  return read_small_file(source->second, allowed::kSpriteBytes);
}

void OutputFolder::write(const fs::path& file, const std::string& toml, Notes& notes) const {
  fs::create_directories(folder_);
  for (const auto& [name, source] : sources_) {
    if (is_taken(folder_ / name) || !fs::is_regular_file(source)) continue;
    write_new_file(folder_ / name, read(name));
    notes.add(source.string(), "copied beside the arena as " + in_quotes(name));
  }
  // A server that reads the folder meanwhile passes over a hidden file, and never sees half an arena.
  const fs::path draft = folder_ / (".import-" + std::to_string(getpid()));
  write_new_file(draft, {toml.begin(), toml.end()});
  fs::rename(draft, file);
}

std::string signature_line(std::string_view body) {
  std::uint32_t checksum = 2166136261U;  // FNV-1a.
  for (const char c : body) checksum = (checksum ^ static_cast<std::uint8_t>(c)) * 16777619U;
  return "# Written by `kerf arena import`, which replaces it only while it is unedited. Checksum " +
         std::to_string(checksum) + ".\n";
}

bool may_overwrite(const fs::path& file) {
  if (!is_taken(file)) return true;
  if (fs::is_symlink(file)) return false;
  try {
    const Bytes bytes = read_small_file(file, kMaxArenaFileBytes);
    std::string text{bytes.begin(), bytes.end()};
    std::erase(text, '\r');  // Git may have changed the line endings.
    return text.starts_with(signature_line(std::string_view{text}.substr(text.find('\n') + 1)));
  } catch (const std::invalid_argument&) {
    return false;
  }
}

}  // namespace kerf::tiled
