#include "protocol/room_types.hpp"

#include <array>

namespace kerf {

std::string_view name_of(Phase phase) {
  static constexpr std::array<std::string_view, 4> kNames{"lobby", "countdown", "play", "results"};
  return raw(phase) < kNames.size() ? kNames[raw(phase)] : "unknown";
}

std::string_view name_of(Role role) { return role == Role::kPlayer ? "player" : "spectator"; }

}  // namespace kerf
