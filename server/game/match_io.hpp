// What goes into a tick of a match, and what comes out.
#pragma once

#include <string>
#include <vector>

#include "protocol/changes.hpp"
#include "server/game/mode.hpp"

namespace kerf {

struct JoinInput {
  PlayerId player{};
  TeamId team{};  // What the operator asked for; with kNone, the mode chooses.
  /// The score that the player starts with, such as the one that their account left with. It is not added to
  /// their team's, which has kept those points.
  std::int32_t points = 0;
  Profile profile{};
};

/// A player has a new name, has gone away, or is back.
struct PlayerUpdate {
  PlayerId player{};
  std::string name;
  bool is_away = false;
};

struct StrokeInput {
  PlayerId player{};
  std::uint32_t ticket = 0;   // Handed back in its report.
  Moment moment;              // In the match's ticks, as the player claims it.
  std::uint32_t swipe = 0;    // 0 for a stroke that stands alone.
  bool lifts = false;         // It is the last of its swipe.
  std::vector<Point> points;  // In the world.
};

struct MessageInput {
  PlayerId player{};
  Bytes data;  // For the mode.
};

struct PressInput {
  PlayerId player{};
  std::string key;
};

/// Applied in the order of the fields.
struct Inputs {
  std::vector<PlayerId> leaves;  // Seats given up. A player who only dropped has not left.
  std::vector<JoinInput> joins;
  std::vector<PlayerUpdate> updates;
  std::vector<MessageInput> messages;
  std::vector<PressInput> presses;
  std::vector<StrokeInput> strokes;

  [[nodiscard]] bool empty() const {
    return leaves.empty() && joins.empty() && updates.empty() && messages.empty() && presses.empty() &&
           strokes.empty();
  }
};

struct StrokeReport {
  PlayerId player{};
  std::uint32_t ticket = 0;
  StrokeOutcome outcome{};
  std::uint16_t cuts = 0;   // Fragments that it split.
  std::int32_t points = 0;  // Won or lost by it.
  std::int64_t rewind = 0;  // How far back it was applied, in 256ths of a tick.
  std::uint16_t ropes = 0;  // That it cut. Replays store neither this nor the next.
  std::string reason;       // The mode's, for kRefused.
};

struct TickReport {
  Changes changes;
  Attachments attachments;            // Its tick is not filled in,
  Prompts prompts;                    // nor is this one's. It has the private ones too.
  std::vector<StrokeReport> strokes;  // Each stroke has exactly one, in this tick or a later one.
};

/// A live fragment at the end of a tick.
struct FragmentState {
  const FragmentInfo* info = nullptr;  // Valid until the next step.
  WirePose pose;
  WireVelocity velocity;
  FragmentId id{};  // The same as in `info`, which may have left the cache.
};

}  // namespace kerf
