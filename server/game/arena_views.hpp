// What follows from an arena's data.
#pragma once

#include <map>
#include <span>
#include <string_view>
#include <vector>

#include "protocol/scenery.hpp"
#include "server/game/arena.hpp"

namespace kerf {

/// The shape `first` and the further islands of its sprite.
[[nodiscard]] std::span<const ArenaShape> islands_of(const Arena& arena, ModelId first);

[[nodiscard]] std::vector<Wall> side_walls_of(const Arena& arena);
/// The closed sides as walls, then the arena's own.
[[nodiscard]] std::vector<Wall> walls_of(const Arena& arena);

[[nodiscard]] Scenery scenery_of(const Arena& arena);

/// Files by their hashes.
struct ArenaFiles {
  using ByHash = std::map<std::string, std::shared_ptr<const Bytes>, std::less<>>;
  ByHash pictures;
  ByHash sounds;

  void add(const Arena& arena);
};

/// Such as "audio/ogg". Empty for a file that is not Ogg, MP3 or WAV.
[[nodiscard]] std::string_view sound_type_of(ByteView file);

}  // namespace kerf
