// Where a bot draws its next stroke.
#pragma once

#include <vector>

#include "client_sim/link/random.hpp"
#include "protocol/client/mirror.hpp"

namespace kerf::sim {

struct AimStyle {
  double skill = 0;          // From 0, which often misses and avoids bombs only half the time, to 1.
  std::size_t segments = 1;  // Of a straight slice. A curve may have more, up to 5.
  Duration drawn_over{};     // For a swipe, whose points lead a moving target; 0 for a stroke.
};

/// A path through something that the mirror shows at its moment. Empty if nothing is worth a stroke.
[[nodiscard]] std::vector<Point> aim(const Mirror& mirror, const AimStyle& style, Random& random);

}  // namespace kerf::sim
