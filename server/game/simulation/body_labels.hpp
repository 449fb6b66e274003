// What the labels of a match's bodies stand for. A fragment's is its id, so it comes first in a pair.
#pragma once

#include <cstdint>

namespace kerf::body_label {

inline constexpr std::uint32_t kFirstWall = 0xffff0000;  // Plus its index in walls_of.
inline constexpr std::uint32_t kFirstZone = 0xffff8000;  // Plus its index in Arena::zones.

}  // namespace kerf::body_label
