// Decides by lot whose stroke goes first when players at different distances send theirs together.
#pragma once

#include <span>

#include "protocol/units.hpp"
#include "server/base/random_text.hpp"

namespace kerf::host {

/// For each race it draws one player, and holds the others' strokes back for long enough that this player's
/// comes first. Holding back only the near players would let a client win every race by feigning a long
/// round trip. This way, any round trip gets an even share.
class RaceLottery {
 public:
  /// The socket may be read only once in a turn, so round trips that are closer than this count as equal.
  static constexpr Duration kEqualWithin = std::chrono::milliseconds{8};
  /// This bounds what one bad connection costs the others.
  static constexpr Duration kMaxHeadStart = std::chrono::milliseconds{100};
  /// A little over a tick, so that the winner's stroke is applied in an earlier one.
  static constexpr Duration kMargin = std::chrono::milliseconds{20};

  /// How long to hold a stroke that has just arrived. The arguments are least round trips: the sender's, and
  /// those of all players, of whom the sender is one.
  Duration hold(Duration sender, std::span<const Duration> players, Instant now, const RandomSource& random);

 private:
  Duration winner_{};  // The round trip of the player who was drawn.
  Instant race_ends_at_;
};

}  // namespace kerf::host
