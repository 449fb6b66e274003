// The arenas that a server offers.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "server/game/arena_views.hpp"
#include "server/settings/setting_error.hpp"

namespace kerf {

inline constexpr std::size_t kMaxFolderArenas = 256;  // All are held in memory, and listed in one answer.

/// It never changes once it is made, so any thread may read it. Register modes before you make one.
class ArenaCatalog {
 public:
  /// The built-in arenas and, unless `folder` is empty, each NAME.toml in it, which replaces a built-in one
  /// of that name. Hidden files are passed over. Throws SettingError at the first that is bad.
  explicit ArenaCatalog(const std::filesystem::path& folder = {}, bool has_builtin = true);

  /// In any letter case. Null if there is none.
  [[nodiscard]] std::shared_ptr<const Arena> find(std::string_view name) const;

  /// In order of name.
  [[nodiscard]] const std::vector<std::shared_ptr<const Arena>>& list() const { return arenas_; }

  /// The pictures and sounds of all of them.
  [[nodiscard]] const ArenaFiles& files() const { return files_; }
  /// Of the folder's arenas.
  [[nodiscard]] const std::vector<SettingFault>& warnings() const { return warnings_; }

 private:
  std::vector<std::shared_ptr<const Arena>> arenas_;
  ArenaFiles files_;
  std::vector<SettingFault> warnings_;
};

/// What came of loading the arenas again.
struct ArenaReload {
  std::shared_ptr<const ArenaCatalog> arenas{};  // Null if one did not load, and so nothing changes.
  std::set<std::string> changed{};               // The names of those that are new, different or gone.
  std::string fault{};
};

/// What a catalog calls the arena in a file: its stem in lower case. Empty if that breaks kArenaNameRule.
[[nodiscard]] std::optional<std::string> arena_name_of(const std::filesystem::path& file);

inline constexpr std::string_view kArenaNameRule =
    "an arena is named by its file, in up to 64 ASCII letters, digits, hyphens and underscores";

}  // namespace kerf
