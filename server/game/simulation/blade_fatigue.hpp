// A blade that tires with the length that it draws, in an arena that asks for that.
#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <vector>

#include "server/game/arena.hpp"

namespace kerf {

/// A blade recovers in proportion to how tired it is. So its fatigue follows its recent pace, and a pause
/// before a long scribble must be longer than the scribble is worth.
class BladeFatigue {
 public:
  struct Spent {
    PlayerId player{};
    double metres = 0;  // Of the arena's `blade_stamina`.
  };

  explicit BladeFatigue(const ArenaLimits& limits)
      : stamina_{limits.blade_stamina},
        kept_per_tick_{stamina_ == 0 ? 0 : 1 - limits.blade_recovery / kTicksPerSecond / stamina_} {}

  /// Charges a stroke's length to its player, and returns the refusal if their blade has less left. A refused
  /// stroke empties the blade, so flailing cuts nothing until the player eases off.
  std::optional<StrokeOutcome> draw(PlayerId player, double metres) {
    if (stamina_ == 0) return std::nullopt;
    auto found = std::ranges::lower_bound(spent_, player, {}, &Spent::player);
    if (found == spent_.end() || found->player != player) found = spent_.insert(found, {player});
    found->metres += metres;
    if (found->metres <= stamina_) return std::nullopt;
    found->metres = stamina_;
    return metres > stamina_ ? StrokeOutcome::kTooLong : StrokeOutcome::kTooFrequent;
  }

  void exhaust(PlayerId player) { draw(player, stamina_); }

  /// Call it once in each tick.
  void recover() {
    for (Spent& spent : spent_) spent.metres *= kept_per_tick_;
    std::erase_if(spent_, [](const Spent& spent) { return spent.metres < kRestedMetres; });
  }

  void forget(PlayerId player) {
    std::erase_if(spent_, [player](const Spent& spent) { return spent.player == player; });
  }

  /// From 0 for a rested blade to 1 for an empty one.
  [[nodiscard]] double share_spent(PlayerId player) const {
    const auto found = std::ranges::find(spent_, player, &Spent::player);
    return found == spent_.end() ? 0 : found->metres / stamina_;
  }

  /// The blades that are not fully rested, in order of player. Drawing each of these restores them.
  [[nodiscard]] std::span<const Spent> spent() const { return spent_; }

 private:
  static constexpr double kRestedMetres = 0.01;

  double stamina_;
  double kept_per_tick_;
  std::vector<Spent> spent_;
};

}  // namespace kerf
