#include "kerf/server/host/ids.hpp"

#include <bit>
#include <cstring>

#include <sodium.h>

namespace kerf {
namespace {

constexpr std::size_t kSeatTagBytes = 16;
constexpr int kSeatAlphabet = sodium_base64_VARIANT_URLSAFE_NO_PADDING;
using SignedSeat = std::array<std::uint8_t, kSeatIdBytes + kSeatTagBytes>;

std::array<std::uint8_t, 32> digest_of_text(std::string_view text) {
  netcode::start_crypto();
  std::array<std::uint8_t, 32> digest{};
  crypto_generichash(digest.data(), digest.size(), reinterpret_cast<const std::uint8_t*>(text.data()),
                     text.size(), nullptr, 0);
  return digest;
}

}  // namespace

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

std::string match_id_of(const RoomSecret& secret, std::uint32_t round) {
  netcode::start_crypto();
  const auto number = std::bit_cast<std::array<std::uint8_t, sizeof round>>(round);
  const auto derive = [&](std::span<std::uint8_t> out) {
    crypto_generichash(out.data(), out.size(), number.data(), number.size(), secret.data(), secret.size());
  };
  return random_text(derive, kMatchIdLength);
}

void write_seat(SeatId seat, std::uint8_t* out) {
  std::memcpy(out, &seat.room, 8);
  std::memcpy(out + 8, &seat.player, 4);
  std::memcpy(out + 12, &seat.nonce, 8);
}

SeatId read_seat(const std::uint8_t* in) {
  SeatId seat;
  std::memcpy(&seat.room, in, 8);
  std::memcpy(&seat.player, in + 8, 4);
  std::memcpy(&seat.nonce, in + 12, 8);
  return seat;
}

std::string canonical_invite(std::string_view typed) {
  std::string code;
  for (char letter : typed) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
    if (letter == 'i' || letter == 'l') letter = '1';
    if (letter == 'o') letter = '0';
    if (letter != ' ' && letter != '-') code += letter;
  }
  return code;
}

SeatKey::SeatKey(std::string_view secret) : key_{digest_of_text(secret)} {}

std::string SeatKey::sign(SeatId seat) const {
  SignedSeat bytes{};
  write_seat(seat, bytes.data());
  crypto_generichash(bytes.data() + kSeatIdBytes, kSeatTagBytes, bytes.data(), kSeatIdBytes, key_.data(),
                     key_.size());
  std::array<char, sodium_base64_ENCODED_LEN(sizeof bytes, kSeatAlphabet)> text{};
  return sodium_bin2base64(text.data(), text.size(), bytes.data(), bytes.size(), kSeatAlphabet);
}

std::optional<SeatId> SeatKey::open(std::string_view text) const {
  SignedSeat bytes{};
  if (sodium_base642bin(bytes.data(), bytes.size(), text.data(), text.size(), nullptr, nullptr, nullptr,
                        kSeatAlphabet) != 0) {
    return std::nullopt;
  }
  const SeatId seat = read_seat(bytes.data());
  return same_secret(sign(seat), text) ? std::optional{seat} : std::nullopt;
}

bool same_secret(std::string_view a, std::string_view b) {
  return crypto_verify_32(digest_of_text(a).data(), digest_of_text(b).data()) == 0;
}

}  // namespace kerf
