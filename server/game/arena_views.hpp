// What follows from an arena's data.
#pragma once

#include <span>
#include <vector>

#include "protocol/scenery.hpp"
#include "server/game/arena.hpp"

namespace kerf {

/// The shape `first` and the further islands of its sprite.
[[nodiscard]] std::span<const ArenaShape> islands_of(const Arena& arena, ModelId first);

/// The closed sides as walls, then the arena's own.
[[nodiscard]] std::vector<Wall> walls_of(const Arena& arena);

[[nodiscard]] Scenery scenery_of(const Arena& arena);

}  // namespace kerf
