// Who has a seat in a room, and since when it has stood empty.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "server/host/kick_list.hpp"
#include "server/host/limits.hpp"
#include "server/host/room_requests.hpp"
#include "server/storage/checkpoint.hpp"

namespace kerf::host {

class Session;

struct Seat {
  // What each tick reads comes first, so that it takes one cache line.
  PlayerId player{};
  bool claimed = false;   // Someone has been welcomed to it.
  bool present = false;   // Its session has been welcomed.
  bool awaited = false;   // Its player was connected when the server ended, and is not back yet.
  bool in_match = false;  // The present match has been told of it.
  bool can_host = true;   // Its last client could send commands.
  bool wants_parts = false;
  bool has_parts = false;  // It has been sent those of every fragment so far.
  std::optional<bool>
      told_away;  // What the match last heard. Empty if that, or its name, may be out of date.
  Tick away_at = 0;
  Tick waits_until = 0;  // When it expires, if it has no session by then.
  Session* session = nullptr;
  SeatRequest holder;
  std::uint64_t nonce = 0;
  Colour colour{};
  TokenBucket all_parts{kWholeStateRate};
  TokenBucket commands{kCommandRate};

  [[nodiscard]] bool plays() const { return holder.role == Role::kPlayer; }
  [[nodiscard]] bool is_away(Tick now) const { return !present && !awaited && now >= away_at; }
};

class Seats {
 public:
  Seats() = default;
  explicit Seats(const RoomCheckpoint& saved);
  void save_to(RoomCheckpoint& checkpoint) const;

  /// A seat for the request, or the one that its account has. `started` says whether a round has begun.
  Refusable<SeatId> reserve(SeatRequest request, std::uint64_t nonce, const RoomSpec& spec, bool started,
                            Tick now);
  /// The seat's session has been welcomed.
  void occupy(Seat& seat);
  /// The seat's session is gone, and it waits for another.
  void vacate(Seat& seat, Tick now);
  void remove(PlayerId player);
  void rename(Seat& seat, std::string name);
  /// Its holder gets no other seat here.
  void shut_out(const Seat& seat) { kicked_.add(seat.holder); }
  /// Makes the player with the oldest seat the host, of those who can be and are not away. So whoever opened
  /// the room has it again when they come back.
  void update_host(Tick now);
  [[nodiscard]] PlayerId host() const { return host_; }
  /// A seat that has waited too long for its holder, if there is one.
  [[nodiscard]] std::optional<PlayerId> expired(Tick now) const;

  /// Null if there is none. Valid until a seat is added or removed.
  [[nodiscard]] Seat* find(PlayerId player);
  [[nodiscard]] const Seat* find(PlayerId player) const;
  [[nodiscard]] Seat* find(SeatId id);
  [[nodiscard]] std::vector<Seat>& all() { return seats_; }
  [[nodiscard]] const std::vector<Seat>& all() const { return seats_; }

  [[nodiscard]] std::uint32_t taken(Role role) const;
  [[nodiscard]] std::uint32_t connected(Role role) const;
  [[nodiscard]] Roster roster(const Arena& arena) const;
  void note_roster_change() { roster_changed_ = true; }
  /// Whether the roster may have changed since the last call.
  bool take_roster_change() { return std::exchange(roster_changed_, false); }

  /// Call it each tick, for the two below.
  void note_occupancy(Tick now);
  [[nodiscard]] Tick empty_for(Tick now) const { return now - occupied_at_; }
  [[nodiscard]] Tick without_players_for(Tick now) const { return now - had_player_at_; }

 private:
  [[nodiscard]] Colour free_colour() const;

  std::vector<Seat> seats_;  // In order of id.
  PlayerId last_{};          // The last id that was given out.
  PlayerId host_{};
  KickList kicked_;
  Tick occupied_at_ = 0;
  Tick had_player_at_ = 0;
  bool roster_changed_ = false;
};

}  // namespace kerf::host
