// Picks the room for a quick join: the fullest public room of the arena that has a seat, and of those the
// oldest.
#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "server/host/room_requests.hpp"

namespace kerf::host {

class Matchmaker {
 public:
  /// `arena` is borrowed.
  Matchmaker(std::string_view arena, Role role) : arena_{arena}, role_{role} {}

  /// `requested` counts, by Role, the seats that were asked for and are not in `status` yet. Rooms that
  /// opened later have a higher `serial`.
  void consider(const RoomSpec& room, const RoomStatus& status, std::array<std::uint32_t, 2> requested,
                std::uint64_t serial);
  /// Empty if no room will do.
  [[nodiscard]] std::optional<RoomKey> best() const { return best_; }

 private:
  std::string_view arena_;
  Role role_;
  std::optional<RoomKey> best_;
  std::uint32_t best_players_ = 0;
  std::uint64_t best_serial_ = 0;
};

}  // namespace kerf::host
