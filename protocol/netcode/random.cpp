#include "protocol/netcode/random.hpp"

#include <array>
#include <memory>
#include <stdexcept>

#include <sodium.h>

#include "protocol/netcode/fields.hpp"

namespace kerf::netcode {

void start_crypto() {
  static const bool started = sodium_init() >= 0;
  if (!started) throw std::runtime_error("libsodium could not start");
}

RandomSource system_random() {
  start_crypto();
  return [](std::span<std::uint8_t> out) { randombytes_buf(out.data(), out.size()); };
}

RandomSource seeded_random(std::uint64_t seed) {
  start_crypto();
  return [seed, calls = std::make_shared<std::uint64_t>(0)](std::span<std::uint8_t> out) {
    std::array<std::uint8_t, randombytes_SEEDBYTES> key{};
    FieldWriter{key}.put(seed, (*calls)++);
    randombytes_buf_deterministic(out.data(), out.size(), key.data());
  };
}

}  // namespace kerf::netcode
