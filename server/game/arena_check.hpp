// Whether an arena is sound, and the same for what a mode or a checkpoint hands to a match.
#pragma once

#include <string_view>

#include "server/game/mode.hpp"

namespace kerf {

inline constexpr Colour kWhitest{0xffffff};

/// Throws std::invalid_argument, naming the field and the cause, unless a match can be played in it.
void check_arena(const Arena& arena);

// Each of these throws std::invalid_argument, with a message that starts with `what`.
[[noreturn]] void refuse_value(std::string_view what, std::string_view cause);

void check_number(double value, Range range, std::string_view what);
void check_field(double value, Range range, std::string_view what, std::string_view field);
void check_pair(Vec2 pair, Range range, std::string_view what, std::string_view field);
void check_span(Range span, Range range, std::string_view what, std::string_view field);
void check_name(const std::string& name, std::string_view what);
void check_count(std::size_t count, std::size_t limit, std::string_view what);
void check_colour(Colour colour, std::string_view what);
/// It must be valid and canonical.
void check_shape(const Shape& shape, std::string_view what);
void check_bomb(const Bomb& bomb, std::string_view what);
void check_place(const Arena& arena, const Place& place, std::string_view what);

[[nodiscard]] const ModeType& known_mode(std::string_view name);

}  // namespace kerf
