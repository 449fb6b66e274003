// What a room is opened with, what is asked of it, and what it says of itself. Plain data, which crosses
// threads.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "protocol/messages.hpp"
#include "server/base/refusal.hpp"
#include "server/game/arena.hpp"
#include "server/storage/room_terms.hpp"

namespace kerf::host {

struct RoomSpec {
  RoomKey key{};
  std::string id;
  std::shared_ptr<const Arena> arena;
  Visibility visibility{};
  std::string invite;
  RoomTerms terms;
};

struct SeatId {
  RoomKey room{};
  PlayerId player{};
  std::uint64_t nonce = 0;  // A crash can lose the newest seats, and their players' ids are then given again.
};

struct SeatRequest {
  Role role{};
  std::string name;
  std::string account;  // In a managed room: the same account gets the same seat.
  TeamId team{};
};

struct RoomStatus {
  Phase phase{};
  std::uint32_t round = 0;
  std::string match;
  std::uint32_t seats_taken = 0;  // By players, connected or awaited.
  std::uint32_t players = 0;      // Connected.
  std::uint32_t spectators = 0;
  std::uint32_t spectator_seats_taken = 0;
  bool holds_up_drain = false;  // Someone has a seat in a round, or waits for its result.
};

struct SeatReport {
  PlayerId player{};
  Role role{};
  std::string name;
  std::string account;
  TeamId team{};
  std::int32_t points = 0;
  bool connected = false;
  Duration round_trip{};
  std::size_t backlog = 0;
};

struct RoomReport {
  RoomStatus status;
  Tick match_tick = 0;
  std::size_t fragments = 0;
  std::uint64_t cuts = 0;
  std::vector<SeatReport> seats;
};

}  // namespace kerf::host
