// The tables and keys that tie places together and move them: [[rope]], [[joint]] and a place's `path`.
#pragma once

#include "server/game/arena.hpp"
#include "server/settings/setting.hpp"

namespace kerf {

inline constexpr Range kSpinDegrees{-3000, 3000};

// These throw SettingError. `arena` has its shapes and places by now.
[[nodiscard]] PlacedJoint rope_in(const Setting& table, const Arena& arena);
[[nodiscard]] PlacedJoint joint_in(const Setting& table, const Arena& arena);
[[nodiscard]] MovingPath path_in(const Setting& table, Vec2 start);

}  // namespace kerf
