// Whether a joint or a path is sound. Each throws std::invalid_argument, with a message that starts with
// `what`.
#pragma once

#include <string_view>

#include "server/game/mechanics.hpp"

namespace kerf {

void check_joint(const Joint& joint, std::string_view what);
void check_motor(const Motor& motor, std::string_view what);
void check_path(const MovingPath& path, Vec2 start, std::string_view what);

}  // namespace kerf
