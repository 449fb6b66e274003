// Random ids and secrets, as text that is safe in a URL, a file name and a log.
#pragma once

#include <string>

#include "protocol/netcode/random.hpp"

namespace kerf {

using netcode::RandomSource;

/// Digits and small letters, without i, l, o and u: five bits each.
[[nodiscard]] std::string random_text(const RandomSource& random, std::size_t length);
[[nodiscard]] std::uint64_t random_number(const RandomSource& random);

}  // namespace kerf
