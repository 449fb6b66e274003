// The one limit that netcode and the packets inside it share.
#pragma once

#include <cstddef>

namespace kerf {

inline constexpr std::size_t kMaxPayloadBytes = 1200;  // netcode's limit, which any path carries whole.

}  // namespace kerf
