#include "server/storage/checkpoint_check.hpp"

#include <set>

#include "server/game/match.hpp"

namespace kerf {
namespace {

void expect_of_checkpoint(bool holds, const char* otherwise) {
  if (!holds) throw std::invalid_argument{otherwise};
}

void check_saved_seats(const RoomCheckpoint& room) {
  std::set<PlayerId> ids;
  std::size_t players = 0;
  for (const SavedSeat& seat : room.seats) {
    expect_of_checkpoint(
        seat.player != PlayerId::kNone && seat.player <= room.last_player && ids.insert(seat.player).second,
        "a seat has an id that was not given to it alone");
    expect_of_checkpoint(seat.role == Role::kPlayer || seat.colour == Colour{}, "a spectator has a colour");
    players += seat.role == Role::kPlayer ? 1 : 0;
  }
  expect_of_checkpoint(players <= kMaxPlayers && ids.size() - players <= kMaxSpectators,
                       "it has more seats than a room has");
}

Tick tick_of_saved_match(const RoomCheckpoint& room) {
  try {
    return Match::restore(room.arena, room.state).tick();
  } catch (const std::exception& error) {
    // A mode's own code may throw anything.
    throw std::invalid_argument{error.what()};
  } catch (...) {
    throw std::invalid_argument{"its mode threw something that is no std::exception"};
  }
}

}  // namespace

void check_resumable(const RoomCheckpoint& room) {
  check_saved_seats(room);
  for (const std::string& json : {room.terms.data, room.handed_on, room.hand_on})
    static_cast<void>(Value::parse(json));
  for (const SavedSeat& seat : room.seats) static_cast<void>(Value::parse(seat.data));
  for (const Entrant& entrant : room.terms.roster) static_cast<void>(Value::parse(entrant.data));
  expect_of_checkpoint(room.state.empty() == (room.phase != Phase::kPlay),
                       "it must hold a match while a round is in play, and only then");
  if (room.state.empty()) return;
  expect_of_checkpoint(room.tick - room.start == tick_of_saved_match(room),
                       "its match stands at another tick than its room");
}

}  // namespace kerf
