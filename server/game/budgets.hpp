// What keeps one match from making others late. They count work, never time, so that replays agree.
// tests/bench/match holds the worst rooms that these allow against an ordinary pile.
#pragma once

#include <cstdint>

#include "kerf/protocol/changes.hpp"

namespace kerf::budget {

// A piece under either of these is debris.
inline constexpr double kMinArea = 0.0025;     // m².
inline constexpr double kMinThickness = 0.01;  // Metres, as 2 × area ÷ perimeter.

// Over one of these, or the arena's limit on fragments, the smallest fragments become debris.
inline constexpr std::size_t kParts = 1024;
inline constexpr std::size_t kContacts = 4000;
/// Fragments up to this age are spared while there are older ones.
inline constexpr Tick kYouth = kTicksPerSecond;
/// Past this, a tick's remaining new fragments become debris at once: even finding their contacts is slow.
inline constexpr std::size_t kContactsAtBirth = kContacts + kContacts / 4;

/// In the units of CutResult::work. When it is spent, a stroke goes on in the next tick.
inline constexpr std::int64_t kWorkPerTick = 60'000;
/// For one player. It covers the segments of a swipe that a lost packet held back for a second.
inline constexpr std::size_t kWaitingStrokes = 64;
/// Clients hear of no more in one tick: it is only for an effect.
inline constexpr std::size_t kDebrisNews = 128;

}  // namespace kerf::budget
