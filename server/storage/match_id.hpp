#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace kerf {

using RoomSecret = std::array<std::uint8_t, 32>;

inline constexpr std::size_t kMatchIdLength = 26;  // 130 bits: unique across servers.

/// The id of a room's match in that round. Nobody can foresee it without the secret.
[[nodiscard]] std::string match_id_of(const RoomSecret& secret, std::uint32_t round);

/// The id in a file's name. Empty unless the name is a match's id and then `extension`.
[[nodiscard]] std::optional<std::string> match_of_file(std::string_view name, std::string_view extension);

}  // namespace kerf
