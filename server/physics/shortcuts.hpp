// What spares Box2D work: keeping bodies that fly alone out of it, a quicker test of two polygons, and
// leaving out continuous collision in a pile. No collision is missed, but sums are rounded otherwise and
// Box2D meets its bodies in another order, so the bits differ.
#pragma once

#include <cstddef>
#include <cstdint>

namespace kerf {

enum class Shortcuts : std::uint8_t { kNone, kTaken };

/// Each of these decides how a match plays, so each is in the fingerprint.
namespace shortcut {

/// From this many contacts on, the wall guard serves unless something fast nears a wall.
inline constexpr std::size_t kContactsOfAPile = 128;
/// Metres in a step. What moves less cannot get past the wall guard's probes.
inline constexpr float kFastTravel = 0.03F;

/// A neighbour weighs as many contacts as it could have with a body, and at least the second of these. A body
/// with more around it is in Box2D, where the budgets can count them.
inline constexpr std::uint32_t kMaxCrowding = 96;
inline constexpr std::uint32_t kLeastNeighbourWeight = 8;

/// For so many steps, two new bodies that touch may fly if they are parting.
inline constexpr std::uint32_t kPartingSteps = 3;
/// Radians in a step. Whether bodies that turn more are parting is left to Box2D.
inline constexpr float kMaxPartingTurn = 0.2F;
/// The most steps between two looks at whether a body in Box2D could fly.
inline constexpr std::uint32_t kLongestWait = 32;

}  // namespace shortcut
}  // namespace kerf
