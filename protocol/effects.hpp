// What happens once in a match, for a client to show or sound.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "units.hpp"

namespace kerf {

enum class GoneReason : std::uint8_t {
  kCut,       // Its pieces replace it.
  kDebris,    // It was evicted to keep the match within a budget.
  kFell,      // It left the arena.
  kRemoved,   // The mode removed it, as a bin does.
  kExploded,  // It was a bomb.
};

struct Gone {
  FragmentId id{};
  GoneReason reason{};

  friend bool operator==(const Gone&, const Gone&) = default;
};

/// A piece too small to simulate. Clients hear of it once, for an effect.
struct Debris {
  Point at;  // In world coordinates, as are all positions below.
  Colour colour{};
  std::uint32_t area = 0;  // mm².
};

/// A stroke as the other players see it.
struct Slash {
  PlayerId player{};
  bool continues = false;  // It is part of a swipe that goes on.
  std::vector<Point> points;
};

/// Points won or lost at a position, for a client to show there. The totals are in Score.
struct Award {
  PlayerId player{};
  std::int32_t points = 0;
  Point at;
  std::string label;  // Such as "combo"; at most kMaxAwardLabelBytes, and often empty.
};
inline constexpr std::size_t kMaxAwardLabelBytes = 32;

struct Blast {
  PlayerId player{};
  Point at;
  std::int32_t radius = 0;  // Grid steps.
};

}  // namespace kerf
