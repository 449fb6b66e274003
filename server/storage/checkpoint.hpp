// All that a room needs to go on in another process.
#pragma once

#include <array>
#include <memory>
#include <string>
#include <vector>

#include "protocol/messages.hpp"
#include "server/game/arena.hpp"
#include "server/replay/blocks.hpp"
#include "server/replay/stored.hpp"
#include "server/storage/match_id.hpp"
#include "server/storage/room_terms.hpp"

namespace kerf {

struct SavedSeat {
  PlayerId player{};
  std::uint64_t nonce = 0;
  Role role{};
  std::string name;
  std::string account;
  TeamId team{};
  Colour colour{};
  bool claimed = false;
  bool in_match = false;

  friend bool operator==(const SavedSeat&, const SavedSeat&) = default;
};

/// A player who left this match, as they stood then.
struct Leaver {
  PlayerId player{};
  std::string name;
  std::string account;
  TeamId team{};
  std::int32_t points = 0;

  friend bool operator==(const Leaver&, const Leaver&) = default;
};

struct RoomCheckpoint {
  RoomKey key{};
  std::string id;
  Visibility visibility{};
  std::string invite;
  RoomSecret secret{};
  RoomTerms terms;
  std::shared_ptr<const Arena> arena;  // Never null.
  bool started = false;                // The first round has.
  bool start_commanded = false;

  Tick tick = 0;   // The room's.
  Tick start = 0;  // The room's tick at the match's tick 0.
  std::uint32_t round = 0;
  Phase phase{};
  Tick ends_at = 0;
  std::vector<Standing> ranking;
  Storage storage{};

  std::string match;
  std::uint64_t seed = 0;
  UnixSeconds started_at = 0;
  std::uint32_t interruptions = 0;
  Bytes state;  // Match::save() at the last tick that was recorded. Empty before play starts.

  std::vector<SavedSeat> seats;
  PlayerId last_player{};
  std::vector<Leaver> leavers;

  ReplayPosition replay;  // Store::recover fills it in, and Store::save ignores it.

  friend bool operator==(const RoomCheckpoint&, const RoomCheckpoint&) = default;
};

}  // namespace kerf
