// Where keys, nonces and ids come from.
#pragma once

#include <cstdint>
#include <functional>
#include <span>

namespace kerf::netcode {

/// Fills its argument with random bytes.
using RandomSource = std::function<void(std::span<std::uint8_t>)>;

/// The system's generator. Safe on any thread.
[[nodiscard]] RandomSource system_random();

/// The same bytes for the same seed and calls: for simulations, never for a real peer.
/// Copies share one stream, so they belong to one thread.
[[nodiscard]] RandomSource seeded_random(std::uint64_t seed);

/// Lets libsodium pick this processor's fastest code. This library calls it wherever it is needed.
void start_crypto();

}  // namespace kerf::netcode
