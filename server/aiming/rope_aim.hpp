// Whether a stroke crosses a rope.
#pragma once

#include <optional>
#include <span>

#include "protocol/units.hpp"

namespace kerf {

/// Where the blade first meets the rope. While the blade goes from its first point to its last, the rope
/// moves evenly from the curve `before` to the curve `after`, so one that swings through a resting blade is
/// cut too.
[[nodiscard]] std::optional<Vec2> rope_crossing(std::span<const Point> blade, std::span<const Vec2> before,
                                                std::span<const Vec2> after);

}  // namespace kerf
