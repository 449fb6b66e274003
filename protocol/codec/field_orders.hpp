// The dense encoding writes each number of a Changes as an exp-Golomb code. These are the orders, each near
// the bits that the field usually has. The packed encoding writes varints, and ignores them.
#pragma once

namespace kerf::order_of {

inline constexpr unsigned kLaterBy = 1;
inline constexpr unsigned kTick = 12;
inline constexpr unsigned kMask = 4;
inline constexpr unsigned kCount = 1;
inline constexpr unsigned kFirstId = 11;
inline constexpr unsigned kId = 2;
inline constexpr unsigned kFirstPosition = 12;
inline constexpr unsigned kPosition = 9;
inline constexpr unsigned kPlayer = 2;
inline constexpr unsigned kSlashSize = 3;
inline constexpr unsigned kAward = 4;
inline constexpr unsigned kScore = 9;
inline constexpr unsigned kLength = 0;
inline constexpr unsigned kArea = 9;
inline constexpr unsigned kRadius = 18;
inline constexpr unsigned kKind = 2;  // A model or a tag.

// These are of the dense encoding's births.
inline constexpr unsigned kFlags = 1;
inline constexpr unsigned kParent = 4;
inline constexpr unsigned kRings = 1;
inline constexpr unsigned kRingSize = 3;
inline constexpr unsigned kRunLength = 2;
inline constexpr unsigned kRepeat = 1;
inline constexpr unsigned kFreePoint = 14;
inline constexpr unsigned kSiblingPosition = 8;
inline constexpr unsigned kSiblingTurn = 1;
inline constexpr unsigned kVelocity = 5;
inline constexpr unsigned kSiblingVelocity = 3;

}  // namespace kerf::order_of
