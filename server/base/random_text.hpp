// Random ids and secrets, as text that is safe in a URL, a file name and a log.
#pragma once

#include <string>

#include "protocol/netcode/random.hpp"

namespace kerf {

using netcode::RandomSource;

/// Crockford's base32 in lower case: digits, and letters but for i, l, o and u. Each character has five bits.
[[nodiscard]] std::string random_text(const RandomSource& random, std::size_t length);
[[nodiscard]] std::uint64_t random_number(const RandomSource& random);

}  // namespace kerf
