// What keeps one match from making others late. They count work, never time, so that replays agree.
// tests/bench/match holds the worst rooms that these allow against an ordinary pile.
#pragma once

#include <cstdint>

#include "protocol/changes.hpp"

namespace kerf::budget {

// A piece under either of these is debris.
inline constexpr double kMinArea = 0.0025;     // m².
inline constexpr double kMinThickness = 0.01;  // Metres, as 2 × area ÷ perimeter.

// Over one of these, or the arena's limit on fragments, the smallest fragments become debris.
inline constexpr std::size_t kParts = 1024;
inline constexpr std::size_t kContacts = 4096;
/// Fragments up to this age are spared while there are older ones.
inline constexpr Tick kYouth = kTicksPerSecond;
/// Past this, a tick's remaining new fragments become debris at once: even finding their contacts is slow.
inline constexpr std::size_t kContactsAtBirth = kContacts + kContacts / 4;

/// Box2D walks through all of a body's contacts for each that it renews, so a few bodies with hundreds cost
/// far more than many with ten. Crowding is the sum of the square of each one's count. Over its budget, only
/// those with more than kCrowd contacts go.
inline constexpr std::size_t kCrowd = 64;
inline constexpr std::size_t kCrowding = 2 * kContacts * kCrowd;
/// Counting is a walk through all contacts, so it is done only this often, and when many are born.
inline constexpr Tick kTicksPerCrowdCount = 4;

/// One cut cannot be spread over ticks, so a stroke follows a fragment only for as many segments as meet its
/// rim this often. By then it has made twice as many pieces as a match can hold.
inline constexpr std::uint32_t kRimMeetings = 2 * kMaxShapeVertices;

/// In the units of CutResult::work. When it is spent, a stroke goes on in the next tick.
inline constexpr std::int64_t kWorkPerTick = 50'000;
/// For one player. It covers the segments of a swipe that a lost packet held back for a second.
inline constexpr std::size_t kWaitingStrokes = 64;
/// Clients hear of no more in one tick: it is only for an effect.
inline constexpr std::size_t kDebrisNews = 128;

}  // namespace kerf::budget
