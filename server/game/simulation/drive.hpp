// Where a moving place is at each tick.
#pragma once

#include "server/game/mechanics.hpp"

namespace kerf {

/// The pieces that stay on the path share one.
struct Drive {
  MovingPath path;
  Pose start;      // Of the material frame's origin.
  Tick since = 0;  // The tick at whose end it stood at `start`.

  /// The origin's pose at the end of a tick, from `since` on.
  [[nodiscard]] Pose at(Tick tick) const;
  /// Of the origin, in metres a second.
  [[nodiscard]] double top_speed() const;
};

}  // namespace kerf
