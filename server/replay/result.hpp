// How a match came out, and its JSON.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "protocol/changes.hpp"
#include "server/game/mode.hpp"
#include "server/replay/stored.hpp"

namespace kerf {

inline constexpr std::size_t kMaxResultBytes = 4
                                               << 20;  // Of its JSON: enough for thousands who came and left.

enum class Ending : std::uint8_t {
  kFinished,   // Its time ran out, or its mode ended it.
  kAbandoned,  // Its players had gone.
  kClosed,     // The operator closed its room.
  kError,      // Its ranking and team scores are empty, or else those of its last whole tick.
};

/// Such as "finished".
[[nodiscard]] std::string_view name_of(Ending ending);

struct Placing {
  PlayerId player{};
  std::string name;
  std::string account;
  TeamId team{};
  std::int32_t points = 0;
  std::uint16_t rank = 0;  // 0 for one who left, and in a mode with no winner.
  bool left = false;

  friend bool operator==(const Placing&, const Placing&) = default;
};

struct MatchResult {
  std::uint64_t sequence = 0;  // Its number among this data folder's results. Store::finish gives it.
  std::string match;
  std::string room;
  std::string arena;
  std::string mode;
  std::uint32_t round = 0;
  std::uint64_t seed = 0;
  UnixSeconds started_at = 0;
  UnixSeconds ended_at = 0;
  Tick ticks = 0;
  std::uint64_t cuts = 0;
  Ending ending{};
  std::string message;
  std::uint32_t interruptions = 0;
  std::string build;
  std::string metadata;  // JSON, or empty for none.
  std::vector<TeamScore> team_scores;
  std::vector<Placing> ranking;  // Match::ranking() in its order, then those who left.
  bool is_public = false;        // Its room was, so anyone may find it listed.
  Conclusion conclusion{};       // Its mode's.

  friend bool operator==(const MatchResult&, const MatchResult&) = default;
};

/// One line. Metadata that is not JSON goes in as a string.
[[nodiscard]] std::string result_json(const MatchResult& result);

/// Takes any text, and throws BadFile unless it is a result.
[[nodiscard]] MatchResult parse_result(std::string_view json);

struct StoredResult {
  MatchResult result;
  std::string json;  // As its file has it.
};

struct ResultPage {
  std::vector<StoredResult> results;
  std::uint64_t cursor = 0;          // Where the next page starts.
  std::vector<std::string> skipped;  // A message for each file that is no longer a result.
  bool is_last = false;  // Nothing follows, for now. Any other page may be empty, where results were deleted.
};

}  // namespace kerf
