// What happens in a match, as plain data: a match reports it, the wire carries it, the mirror applies it.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kerf/protocol/pose.hpp"
#include "kerf/protocol/units.hpp"

namespace kerf {

inline constexpr std::size_t kMaxFragments = 512;  // In one match at one time.
inline constexpr std::size_t kMaxPlayers = 16;     // In one room at one time.
inline constexpr std::size_t kMaxSpectators = 64;
inline constexpr Tick kMaxRewindTicks = 24;  // 400 ms: how old a view a stroke may be aimed at.
inline constexpr std::size_t kMaxModeInputBytes = 256;
inline constexpr std::size_t kMaxModeStateBytes = 4096;

/// What never changes about a fragment.
struct FragmentInfo {
  FragmentId id{};
  FragmentId parent{};  // kNone for one that was spawned, whose shape is then exactly its model's.
  ModelId model{};      // The arena's shape that its first ancestor was; it names the sprite.
  Colour colour{};
  std::uint16_t tag = 0;  // The mode's own mark.
  bool anchored = false;
  bool uncuttable = false;
  bool bomb = false;
  Point centre;                        // The centroid in the material frame, which its poses speak of.
  std::shared_ptr<const Shape> shape;  // In the material frame. Never null.
};

struct Birth {
  FragmentInfo fragment;
  PlayerId cut_by{};
  WirePose pose;  // At the end of the tick.
  WireVelocity velocity;
};

enum class GoneReason : std::uint8_t {
  kCut,       // Its pieces take its place.
  kDebris,    // A budget took it.
  kFell,      // It left the arena.
  kRemoved,   // The mode took it, as a bin does.
  kExploded,  // It was a bomb.
};

struct Gone {
  FragmentId id{};
  GoneReason reason{};

  friend bool operator==(const Gone&, const Gone&) = default;
};

/// A piece too small to simulate. Clients hear of it once, for an effect.
struct Debris {
  Point at;  // In the world, as every place below is.
  Colour colour{};
  std::uint32_t area = 0;  // mm².
};

/// A stroke as the other players see it.
struct Slash {
  PlayerId player{};
  bool continues = false;  // It is part of a swipe that goes on.
  std::vector<Point> points;
};

/// Points won or lost somewhere, to pop up. The totals are in Score.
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

/// One tick's news. Births apply first, in order of id, and a parent lasts until `gone` names it.
struct Changes {
  Tick tick = 0;
  std::vector<Birth> born;
  std::vector<Gone> gone;
  std::vector<Debris> debris;
  std::vector<Slash> slashes;
  std::vector<Award> awards;
  std::vector<Blast> blasts;
  std::vector<Score> scores;  // Only those that are new or changed, with their totals.
  std::vector<TeamScore> team_scores;
  std::vector<PlayerId> left;       // Players whose scores are gone with them.
  std::optional<Bytes> mode_state;  // The whole of it, when it changed.

  [[nodiscard]] bool empty() const {
    return born.empty() && gone.empty() && debris.empty() && slashes.empty() && awards.empty() &&
           blasts.empty() && scores.empty() && team_scores.empty() && left.empty() && !mode_state;
  }
};

/// What became of a stroke. Those after kMissed are refusals.
enum class StrokeOutcome : std::uint8_t {
  kCut,     // It split something, or set off a bomb.
  kMissed,  // It was applied, and split nothing.
  kTooFewPoints,
  kTooManyPoints,
  kOutOfRange,
  kTooLong,
  kTooFrequent,
  kNotPlaying,  // No round is in play, or it was aimed at an earlier one.
  kSpectator,
};

/// Such as "too_many_points", for logs and JSON.
[[nodiscard]] std::string_view name_of(StrokeOutcome outcome);

/// A place in the final ranking. Equal scores share a rank, and the next is skipped: 1, 1, 3.
struct Standing {
  PlayerId player{};
  TeamId team{};
  std::int32_t points = 0;
  std::uint16_t rank = 0;  // 0 in a mode with no winner.

  friend bool operator==(const Standing&, const Standing&) = default;
};

}  // namespace kerf
