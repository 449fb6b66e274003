#include "server/host/room/race_lottery.hpp"

#include <algorithm>

namespace kerf::host {
namespace {

Duration head_start(Duration nearer, Duration farther) {
  return std::min((farther - nearer) / 2, RaceLottery::kMaxHeadStart);
}

}  // namespace

Duration RaceLottery::hold(Duration sender, std::span<const Duration> players, Instant now,
                           const RandomSource& random) {
  const auto [nearest, farthest] = std::ranges::minmax(players);
  if (farthest - nearest < kEqualWithin) return {};
  if (now >= race_ends_at_) {
    winner_ = players[random_number(random) % players.size()];
    race_ends_at_ = now + head_start(nearest, farthest) + kMargin;
  }
  if (std::chrono::abs(sender - winner_) < kEqualWithin) return {};
  // A farther player waits too, since their delay may be feigned, or lie all on the way down.
  return sender > winner_ ? kMargin : head_start(sender, winner_) + 2 * kMargin;
}

}  // namespace kerf::host
