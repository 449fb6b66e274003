#include "server/host/front/matchmaker.hpp"

namespace kerf::host {

void Matchmaker::consider(const RoomSpec& room, const RoomStatus& status,
                          std::array<std::uint32_t, 2> requested, std::uint64_t serial) {
  if (room.visibility != Visibility::kPublic || room.arena->name != arena_) return;
  const std::uint32_t players = status.seats_taken + requested[raw(Role::kPlayer)];
  const std::uint32_t spectators = status.spectator_seats_taken + requested[raw(Role::kSpectator)];
  // A room whose players have all gone is about to close, and would only keep a newcomer waiting.
  if (status.phase >= Phase::kPlay && players == 0) return;
  if (role_ == Role::kPlayer ? players >= room.arena->max_players : spectators >= kMaxSpectators) return;
  if (best_ && (players < best_players_ || (players == best_players_ && serial > best_serial_))) return;
  best_ = room.key;
  best_players_ = players;
  best_serial_ = serial;
}

}  // namespace kerf::host
