#pragma once

#include <string>

#include "server/game/arena.hpp"

namespace kerf {

/// A self-contained picture for a designer: the arena as it starts, with its anchors, ropes, joints, paths
/// and spawners, and below it each shape by itself with its vertices marked.
[[nodiscard]] std::string arena_svg(const Arena& arena);

}  // namespace kerf
