// What a match's mode has said to its players, and who may cut.
#pragma once

#include <optional>
#include <vector>

#include "protocol/prompts.hpp"

namespace kerf {

class PromptBoard {
 public:
  /// Every change goes into `changes`, which is borrowed.
  explicit PromptBoard(Prompts& changes) : changes_{changes} {}

  /// Throws std::invalid_argument past a limit.
  void set(Prompt prompt);
  void clear(PromptKind kind, std::string_view key, PlayerId player);
  void name_team(Team team);
  void play(SoundCue cue);
  void bar(PlayerId player, bool is_barred);
  /// Clears all that was for this player alone.
  void forget(PlayerId player);
  /// Call it at the start of each tick.
  void clear_changes();

  [[nodiscard]] const PromptState& state() const { return state_; }
  [[nodiscard]] bool is_barred(PlayerId player) const;
  /// Whether they were barred at the start of this tick too. A stroke that ends a turn may finish its cuts.
  [[nodiscard]] bool stays_barred(PlayerId player) const;
  /// 0 while nothing stands.
  [[nodiscard]] std::uint64_t hash() const;

 private:
  Prompts& changes_;
  PromptState state_;
  std::vector<PlayerId> barred_before_;
  std::size_t older_prompts_ = 0;  // How many of the first stood at the start of this tick.
  mutable std::optional<std::uint64_t> hash_;
};

}  // namespace kerf
