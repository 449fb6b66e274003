// Who is in a room, and how its round stands.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "match_types.hpp"

namespace kerf {

enum class Role : std::uint8_t { kPlayer, kSpectator };
enum class Phase : std::uint8_t { kLobby, kCountdown, kPlay, kResults };
/// Whether a round's result is on the server's disk.
enum class Storage : std::uint8_t { kPending, kStored, kFailed };

/// Such as "spectator" and "countdown", for logs and JSON.
[[nodiscard]] std::string_view name_of(Role role);
[[nodiscard]] std::string_view name_of(Phase phase);

struct Member {
  PlayerId player{};
  std::string name;
  Colour colour{};
  bool connected = false;
};

struct Roster {
  std::vector<Member> players;
  std::uint16_t spectators = 0;
};

struct Round {
  std::uint32_t number = 0;
  Phase phase{};
  Tick ends_at = 0;               // The room's tick at which the phase ends; 0 if that is not known.
  std::vector<Standing> ranking;  // In Phase::kResults, once `storage` is kStored.
  Storage storage{};
  std::string outcome{};  // The mode's word for how it ended. It comes with the ranking, and may be empty.

  KERF_UNPACKS_AS(number, phase, ends_at, ranking, storage)
};

}  // namespace kerf
