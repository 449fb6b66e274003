// A new room costs little until its round is under way, so measured load alone would let a rush of joins open
// far too many. This adds what the rooms have yet to take.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "server/game/arena.hpp"

namespace kerf::host {

struct RoomProgress {
  const Arena* arena = nullptr;
  std::size_t worker = 0;
  Duration age{};
  bool has_players = false;        // Connected.
  std::optional<Duration> played;  // Of the round in play, if one is.
  bool between_rounds = false;     // Its next round will start by itself.
};

/// Each worker's share of a core once its rooms have filled, from the share that it has now. What a full room
/// costs starts as a cautious guess, and follows the measurements as rooms of its arena play.
[[nodiscard]] std::vector<double> forecast_loads(std::vector<double> measured,
                                                 std::span<const RoomProgress> rooms);

}  // namespace kerf::host
