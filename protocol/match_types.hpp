// What a mode and a client both know of a match: its limits, fragments, scores and strokes' outcomes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>

#include "units.hpp"

namespace kerf {

inline constexpr std::size_t kMaxFragments = 512;  // In one match at one time.
inline constexpr std::size_t kMaxPlayers = 16;     // In one room at one time.
inline constexpr std::size_t kMaxSpectators = 64;
inline constexpr std::size_t kMaxModeInputBytes = 256;
inline constexpr std::size_t kMaxModeStateBytes = 4096;
inline constexpr std::size_t kMaxRefusalBytes = 128;  // Of the reason that a mode gives for kRefused.

/// What never changes about a fragment.
struct FragmentInfo {
  FragmentId id{};
  FragmentId parent{};  // kNone for one that was spawned, whose shape is then exactly its model's.
  ModelId model{};      // The arena's shape that its first ancestor was; it names the sprite.
  Colour colour{};
  std::uint16_t tag = 0;  // A value that the mode may set and read.
  bool anchored = false;
  bool uncuttable = false;
  bool bomb = false;
  Point centre;                        // The centroid in the material frame, whose position a pose gives.
  std::shared_ptr<const Shape> shape;  // In the material frame. Never null.
};

struct Score {
  PlayerId player{};
  TeamId team{};
  std::int32_t points = 0;

  friend bool operator==(const Score&, const Score&) = default;
};

struct TeamScore {
  TeamId team{};
  std::int32_t points = 0;

  friend bool operator==(const TeamScore&, const TeamScore&) = default;
};

/// What became of a stroke. Those after kMissed are refusals.
enum class StrokeOutcome : std::uint8_t {
  kCut,     // It split something, cut a rope, or set off a bomb.
  kMissed,  // It was applied, and split nothing.
  kTooFewPoints,
  kTooManyPoints,
  kOutOfRange,
  kTooLong,
  kTooFrequent,
  kNotPlaying,  // No round is in play, or it was aimed at an earlier one.
  kSpectator,
  kRefused,  // The mode forbade the stroke, or all that it would have cut.
};

/// Such as "too_many_points", for logs and JSON.
[[nodiscard]] std::string_view name_of(StrokeOutcome outcome);

/// One player's row in the final ranking. Equal scores share a rank, and the next is skipped: 1, 1, 3.
struct Standing {
  PlayerId player{};
  TeamId team{};
  std::int32_t points = 0;
  std::uint16_t rank = 0;  // 0 in a mode with no winner.

  friend bool operator==(const Standing&, const Standing&) = default;
};

}  // namespace kerf
