// What a mode says to its players, and lets them do.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "units.hpp"

namespace kerf {

inline constexpr std::size_t kMaxPrompts = 64;  // For everyone; and as many again for each player.
inline constexpr std::size_t kMaxPromptKeyBytes = 64;
inline constexpr std::size_t kMaxPromptTextBytes = 256;  // Longer text is cut short.
inline constexpr std::size_t kMaxPromptMessageBytes = 1024;
inline constexpr std::size_t kMaxSoundsPerTick = 16;  // Further ones are dropped.

enum class PromptKind : std::uint8_t {
  kText,
  kCountdown,
  kButton,
  kMessage,  // For a game's own client, and not to be shown. Its text is JSON.
};

/// It stands until the mode changes or clears it. Its kind, key and player say which one it is.
struct Prompt {
  PromptKind kind{};
  std::string key;
  /// kNone for everyone. A player's own prompt hides everyone's of the same kind and key.
  PlayerId player{};
  std::string text;
  std::optional<Point> at;  // For a text that is written on the field.
  /// A countdown reaches 0 this many ticks before the round's end. So it stays right when a round is paused.
  std::int32_t ticks_before_end = 0;

  friend bool operator==(const Prompt&, const Prompt&) = default;
};

struct Team {
  TeamId team{};
  std::string name;
  Colour colour{};

  friend bool operator==(const Team&, const Team&) = default;
};

/// One of the scenery's sounds, to be played once.
struct SoundCue {
  std::string name;
  PlayerId player{};  // kNone for everyone.

  friend bool operator==(const SoundCue&, const SoundCue&) = default;
};

/// What changed in one tick. `cleared` applies first. New prompts go after those that stand.
struct Prompts {
  Tick tick = 0;
  std::vector<Prompt> cleared;  // Only with their kinds, keys and players.
  std::vector<Prompt> set;
  std::vector<Team> teams;
  std::vector<SoundCue> sounds;
  std::optional<std::vector<PlayerId>> barred;  // All who may not cut now. Present only if that changed.

  [[nodiscard]] bool empty() const {
    return cleared.empty() && set.empty() && teams.empty() && sounds.empty() && !barred;
  }
  /// The part that is addressed to one player alone; or, for kNone, to everyone.
  [[nodiscard]] Prompts addressed_to(PlayerId player) const;
};

/// What stands after some Prompts.
struct PromptState {
  std::vector<Prompt> prompts;   // Oldest first.
  std::vector<Team> teams;       // In order of id.
  std::vector<PlayerId> barred;  // In order of id.

  void apply(const Prompts& changes);
  /// Null if there is none with this kind, key and player.
  [[nodiscard]] const Prompt* find(PromptKind kind, std::string_view key, PlayerId player) const;
  /// A player's own prompts, and everyone's that those do not hide. Oldest first.
  [[nodiscard]] std::vector<Prompt> seen_by(PlayerId player) const;

  friend bool operator==(const PromptState&, const PromptState&) = default;
};

}  // namespace kerf
