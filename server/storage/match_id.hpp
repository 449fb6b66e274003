#pragma once

#include <array>
#include <cstdint>
#include <string>

namespace kerf {

using RoomSecret = std::array<std::uint8_t, 32>;

inline constexpr std::size_t kMatchIdLength = 26;  // 130 bits: unique across servers.

/// The id of a room's match in that round. Nobody can foresee it without the secret.
[[nodiscard]] std::string match_id_of(const RoomSecret& secret, std::uint32_t round);

}  // namespace kerf
