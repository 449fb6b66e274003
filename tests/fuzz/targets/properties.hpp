// What several targets hold a shape, a match or a mirror to.
#pragma once

#include "protocol/client/mirror.hpp"
#include "server/game/match.hpp"

namespace kerf::fuzz {

/// It is valid and canonical, its triangles cover it exactly, and its parts are convex.
void require_sound(const Shape& shape);

/// Its ledger balances, its poses are in range, and what it saves can be restored.
void require_sound(const Match& match);

/// Its fragments are in order, and each has a finite place.
void require_drawable(const Mirror& mirror);

}  // namespace kerf::fuzz
