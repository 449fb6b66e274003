// The pieces of check_arena that also guard what a mode or a checkpoint hands to a match.
// Each throws std::invalid_argument, with a message that starts with `what`.
#pragma once

#include <string_view>

#include "kerf/server/game/mode.hpp"

namespace kerf {

inline constexpr Colour kWhitest{0xffffff};

[[noreturn]] void refuse_value(std::string_view what, std::string_view cause);

void check_number(double value, Range range, std::string_view what);
void check_count(std::size_t count, std::size_t limit, std::string_view what);
void check_colour(Colour colour, std::string_view what);
/// It must be valid and canonical.
void check_shape(const Shape& shape, std::string_view what);
void check_bomb(const Bomb& bomb, std::string_view what);
void check_place(const Arena& arena, const Place& place, std::string_view what);

[[nodiscard]] const ModeType& known_mode(std::string_view name);

}  // namespace kerf
