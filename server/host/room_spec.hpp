// What a room is opened with, what is asked of it, and what it says of itself. Plain data, which crosses
// threads.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "kerf/protocol/messages.hpp"
#include "kerf/server/game/arena.hpp"

namespace kerf {

/// Random, and secret. Seats and tokens name a room by it, so they cannot open a later room with the same id.
enum class RoomKey : std::uint64_t {};

enum class Visibility : std::uint8_t {
  kPublic,   // Listed, and filled by quick join.
  kPrivate,  // Entered with its invite code.
  kManaged,  // Opened through the admin API, and entered with the tokens that that gives.
};

/// When the first round starts. Later ones follow as long as anyone is there.
enum class StartRule : std::uint8_t {
  kWhenReady,  // Once the arena's least number of players is connected.
  kWhenFull,   // Once the roster, or else every seat, is connected; or at the deadline, if there is one.
  kAtDeadline,
  kOnCommand,
};

/// One of a backend's accounts.
struct Entrant {
  std::string account;
  std::string name;
  TeamId team{};

  friend bool operator==(const Entrant&, const Entrant&) = default;
};

/// What an operator may choose.
struct RoomTerms {
  std::vector<Entrant> roster;        // If there is one, only these accounts may play.
  std::uint32_t rounds = 0;           // 0 for as long as there are players.
  std::optional<std::uint64_t> seed;  // The first round's. Each later round adds one.
  StartRule start = StartRule::kWhenReady;
  std::optional<Tick> deadline;  // Ticks after opening.
  bool latecomers = true;
  Tick patience = 0;     // How long it waits, with nobody in it, for its first round.
  std::string metadata;  // JSON, handed back in each result.

  friend bool operator==(const RoomTerms&, const RoomTerms&) = default;
};

struct RoomSpec {
  RoomKey key{};
  std::string id;
  std::shared_ptr<const Arena> arena;
  Visibility visibility{};
  std::string invite;
  RoomTerms terms;
};

/// Why something was not done.
struct Refusal {
  int status = 400;   // As HTTP has it.
  std::string error;  // Such as "room_full"; for programs.
  std::string message;
};

template <typename Value>
using Refusable = std::variant<Value, Refusal>;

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
  bool holds_up_drain = false;  // Someone is playing a round, or waiting for its result.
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

}  // namespace kerf
