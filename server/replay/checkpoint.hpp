// All that a room needs to go on in another process.
#pragma once

#include <array>
#include <memory>
#include <string>
#include <vector>

#include "kerf/protocol/messages.hpp"
#include "kerf/server/game/arena.hpp"
#include "kerf/server/replay/room_terms.hpp"
#include "kerf/server/replay/stored.hpp"

namespace kerf {

using RoomSecret = std::array<std::uint8_t, 32>;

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

/// How far a replay had got.
struct ReplayPlace {
  std::uint64_t size = 0;      // 0 before it starts.
  std::uint64_t checksum = 0;  // Its last eight bytes, which depend on all the others.
  bool broken_off = false;     // Something could not be stored, so it has ended early.

  friend bool operator==(const ReplayPlace&, const ReplayPlace&) = default;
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

  ReplayPlace replay;  // Store::recover fills it in, and Store::save ignores it.

  friend bool operator==(const RoomCheckpoint&, const RoomCheckpoint&) = default;
};

}  // namespace kerf
