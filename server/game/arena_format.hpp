// An arena as bytes. arena.fbs has their form.
#pragma once

#include "server/game/arena_views.hpp"

namespace kerf {

/// The whole arena with its sprites, as replays and checkpoints hold it.
[[nodiscard]] Bytes save_arena(const Arena& arena);

/// Takes any bytes. Throws std::invalid_argument unless they hold an arena that passes check_arena.
[[nodiscard]] Arena load_arena(ByteView bytes);
/// Only its pictures and sounds, so its mode need not be in this build.
[[nodiscard]] ArenaFiles load_arena_files(ByteView bytes);

}  // namespace kerf
