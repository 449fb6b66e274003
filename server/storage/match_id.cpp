#include "server/storage/match_id.hpp"

#include <bit>

#include <sodium.h>

#include "server/base/random_text.hpp"
#include "server/replay/stored.hpp"

namespace kerf {

std::string match_id_of(const RoomSecret& secret, std::uint32_t round) {
  netcode::start_crypto();
  const auto number = std::bit_cast<std::array<std::uint8_t, sizeof round>>(round);
  const auto derive = [&](std::span<std::uint8_t> out) {
    crypto_generichash(out.data(), out.size(), number.data(), number.size(), secret.data(), secret.size());
  };
  return random_text(derive, kMatchIdLength);
}

std::optional<std::string> match_of_file(std::string_view name, std::string_view extension) {
  const std::string_view match = name.substr(0, kMatchIdLength);
  if (!is_match_id(match) || name.substr(kMatchIdLength) != extension) return std::nullopt;
  return std::string{match};
}

}  // namespace kerf
