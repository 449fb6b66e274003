// What a replay says, read without simulating it; so any build can, and nothing here is proved.
#pragma once

#include <functional>
#include <map>

#include "server/replay/recorder.hpp"
#include "server/replay/replay_source.hpp"
#include "server/replay/result.hpp"

namespace kerf {

struct ReplayPlayer {
  PlayerId player{};
  std::string name;
  std::string account;
};

struct ReplaySegment {
  SegmentHead head;
  Tick from = 0;  // The match's tick.
};

struct ReplayInfo {
  std::string arena;
  std::string mode;
  std::vector<ReplaySegment> segments;  // At least one.
  std::map<PlayerId, ReplayPlayer> players;
  Tick ticks = 0;
  std::uint64_t strokes = 0;
  std::uint64_t cuts = 0;
  std::optional<MatchResult> result;
  std::string unfinished;  // Why there is no result.
};

/// Throws BadFile and DiskError, as does list_events.
[[nodiscard]] ReplayInfo describe_replay(const ReplaySource& source);

enum class EventKind : std::uint8_t {
  kStart,
  kResume,
  kConnect,
  kDrop,
  kKick,
  kJoin,
  kLeave,
  kMessage,  // To the mode.
  kPress,
  kStroke,
  kRefusal,  // Of a stroke, by the host.
  kOmitted,  // Refusals, connects and drops past the recorder's limit.
  kScore,
  kEnd,
};

/// Such as "stroke".
[[nodiscard]] std::string_view name_of(EventKind kind);

struct ReplayEvent {
  Tick tick = 0;  // The match's. A stroke has that of its answer.
  EventKind kind{};
  PlayerId player{};
  /// A segment's build, a drop's reason, a kick's message, a mode's message in hexadecimal, a button's key,
  /// or the ending; or a stroke's outcome, which is "lost" if the server stopped before it answered.
  std::string detail;
  std::int64_t number = 0;  // A join's team, how many were omitted, or a score's total.
  std::int64_t points = 0;  // Won or lost by a stroke, or since the last score.
  std::uint16_t cuts = 0;
  std::int64_t rewind = 0;  // In 256ths of a tick.
  StrokeInput stroke;
};

/// In order of tick. Those before any damage are handed over before it throws.
void list_events(const ReplaySource& source, const std::function<void(const ReplayEvent&)>& take);

/// Names only: it reads as far as it can, and throws only DiskError.
[[nodiscard]] std::map<PlayerId, ReplayPlayer> players_in(const ReplaySource& source);

}  // namespace kerf
