// Reads an arena from TOML. docs/arenas.md has every key.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "server/game/arena.hpp"
#include "server/settings/setting_error.hpp"

namespace kerf {

inline constexpr std::size_t kMaxArenaFileBytes = 1U << 20U;
/// Of shapes, walls and zones together. With all else at its limit, a Scenery then stays under 256 KiB.
inline constexpr std::size_t kMaxArenaVertices = 14'000;
inline constexpr std::size_t kMaxArenaSpriteBytes = 16U << 20U;   // Every replay carries them.
inline constexpr std::size_t kMaxArenaSpritePixels = 64U << 20U;  // Bounds the time that loading takes.

struct ArenaSource {
  std::string name;
  std::string file;  // What errors call it.
  std::string_view toml;
  /// The bytes of a picture, a sound or a script, by its path in the file. It throws std::invalid_argument
  /// with the cause.
  std::function<Bytes(const std::string& path)> read_sprite;
  /// If not null, it gets what loads but is probably not meant. Each names the key that would cure it.
  std::vector<SettingFault>* warnings = nullptr;
};

/// An arena that passes check_arena. Throws SettingError.
[[nodiscard]] Arena parse_arena(const ArenaSource& source);

/// The same from a file, whose sprites must lie within its folder. Throws SettingError.
[[nodiscard]] Arena read_arena_file(const std::filesystem::path& file, std::string name,
                                    std::vector<SettingFault>* warnings = nullptr);

}  // namespace kerf
