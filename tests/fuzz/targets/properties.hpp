// Properties of a shape, a match or a mirror that several targets check.
#pragma once

#include "protocol/client/mirror.hpp"
#include "server/game/match.hpp"

namespace kerf::fuzz {

/// Requires that it is valid and canonical, its triangles cover it exactly, and its parts are convex.
void require_sound(const Shape& shape);

/// Requires that its ledger balances, its poses are in range, and what it saves can be restored.
void require_sound(const Match& match);

/// Requires that its fragments are in order, and each has a finite position.
void require_drawable(const Mirror& mirror);

}  // namespace kerf::fuzz
