// When a room's lobby ends. These are pure functions of its terms and of who is there.
#pragma once

#include "server/storage/room_terms.hpp"
#include "server/storage/round_state.hpp"

namespace kerf::host {

struct Attendance {
  std::uint32_t players = 0;  // Connected.
  Tick empty_for = 0;         // How long nobody has had a seat.
  bool draining = false;      // No round may start.
};

struct LobbyDecision {
  enum class Action : std::uint8_t { kWait, kCountDown, kCloseAsEmpty };

  Action action{};
  Tick ends_at = 0;  // Of the lobby or the countdown; 0 if that is not known.

  friend bool operator==(const LobbyDecision&, const LobbyDecision&) = default;
};

/// What a room in its lobby does at this tick.
[[nodiscard]] LobbyDecision decide_in_lobby(const RoomSpec& spec, const RoundState& state,
                                            const Attendance& who);

}  // namespace kerf::host
