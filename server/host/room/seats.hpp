// Who has a place in a room.
#pragma once

#include <string>
#include <vector>

#include "server/host/limits.hpp"
#include "server/host/room_spec.hpp"

namespace kerf::host {

class Session;

struct Seat {
  PlayerId player{};
  std::uint64_t nonce = 0;
  SeatRequest holder;
  Colour colour{};
  bool claimed = false;   // Someone has been welcomed to it.
  bool present = false;   // Its session has been welcomed.
  bool in_match = false;  // The present match has been told of it.
  bool wants_parts = false;
  bool has_parts = false;  // Of every fragment so far.
  TokenBucket all_parts{kWholeStateRate};
  Tick waits_until = 0;  // While it has no session.
  Session* session = nullptr;

  [[nodiscard]] bool plays() const { return holder.role == Role::kPlayer; }
};

class Seats {
 public:
  Seats() = default;
  /// Seats that were stored, and the last id that was given out.
  Seats(std::vector<Seat> seats, PlayerId last) : seats_{std::move(seats)}, last_{last} {}

  /// A seat for the request, or the one that its account has. `started` says whether a round has begun.
  Refusable<SeatId> reserve(SeatRequest request, std::uint64_t nonce, const RoomSpec& spec, bool started,
                            Tick now);
  void remove(PlayerId player);

  /// Null if there is none. Valid until a seat is added or removed.
  [[nodiscard]] Seat* find(PlayerId player);
  [[nodiscard]] Seat* find(SeatId id);
  [[nodiscard]] std::vector<Seat>& all() { return seats_; }
  [[nodiscard]] const std::vector<Seat>& all() const { return seats_; }
  [[nodiscard]] PlayerId last() const { return last_; }

  [[nodiscard]] std::uint32_t taken(Role role) const;
  [[nodiscard]] std::uint32_t connected(Role role) const;
  [[nodiscard]] Roster roster() const;

 private:
  [[nodiscard]] Colour free_colour() const;

  std::vector<Seat> seats_;  // In order of id.
  PlayerId last_{};
};

}  // namespace kerf::host
