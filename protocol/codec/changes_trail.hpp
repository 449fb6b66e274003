#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "protocol/changes.hpp"

namespace kerf {

/// What the dense encoding takes from earlier Changes: the last one's tick, and where each player's swipe has
/// got to, since its next stretch starts there.
class ChangesTrail {
 public:
  void follow(Tick tick, const Changes& changes) {
    tick_ = tick;
    for (const Slash& slash : changes.slashes) {
      std::erase_if(tips_, [&](const Tip& tip) { return tip.player == slash.player; });
      if (!slash.continues || slash.points.empty()) continue;
      // A player who leaves in mid-swipe never lifts the blade.
      if (tips_.size() == kMaxPlayers) tips_.erase(tips_.begin());
      tips_.push_back({slash.player, slash.points.back()});
    }
  }

  [[nodiscard]] std::optional<Tick> tick() const { return tick_; }

  [[nodiscard]] std::optional<Point> tip_of(PlayerId player) const {
    const auto found = std::ranges::find(tips_, player, &Tip::player);
    return found == tips_.end() ? std::nullopt : std::optional{found->at};
  }

 private:
  struct Tip {
    PlayerId player{};
    Point at;
  };

  std::optional<Tick> tick_;
  std::vector<Tip> tips_;
};

}  // namespace kerf
