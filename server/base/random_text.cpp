#include "server/base/random_text.hpp"

#include <array>
#include <bit>
#include <string_view>

#include "protocol/units.hpp"

namespace kerf {

std::string random_text(const RandomSource& random, std::size_t length) {
  constexpr std::string_view kAlphabet = "0123456789abcdefghjkmnpqrstvwxyz";
  Bytes bytes(length);
  random(bytes);
  std::string text;
  for (const std::uint8_t byte : bytes) text += kAlphabet[byte % kAlphabet.size()];
  return text;
}

std::uint64_t random_number(const RandomSource& random) {
  std::array<std::uint8_t, 8> bytes{};
  random(bytes);
  return std::bit_cast<std::uint64_t>(bytes);
}

}  // namespace kerf
