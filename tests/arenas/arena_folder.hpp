// What the tests here share: a folder to put arenas in, and a way to look at a refusal.
#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>

#include "server/arenas/loader.hpp"

namespace kerf {

inline constexpr std::string_view kPlankShape = "[[shape]]\nname = \"plank\"\nbox = [3, 0.5]\n";

/// Gone, with all in it, at the end of the test.
class ArenaFolder {
 public:
  ArenaFolder() {
    std::string pattern = std::filesystem::temp_directory_path() / "kerf-arenas-XXXXXX";
    if (!mkdtemp(pattern.data())) throw std::runtime_error{"cannot make " + pattern};
    path_ = pattern;
  }
  ArenaFolder(const ArenaFolder&) = delete;
  ArenaFolder& operator=(const ArenaFolder&) = delete;
  ~ArenaFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  void write(const std::string& name, std::string_view bytes) const {
    std::filesystem::create_directories((path_ / name).parent_path());
    std::ofstream{path_ / name, std::ios::binary} << bytes;
  }

 private:
  std::filesystem::path path_;
};

/// The message of the SettingError that `load` throws, or "it loads".
template <typename Load>
std::string refusal_from(const Load& load) {
  try {
    (void)load();
    return "it loads";
  } catch (const SettingError& error) {
    return error.what();
  }
}

}  // namespace kerf
