// Who plays in a match, for which team, and with how many points.
#pragma once

#include <algorithm>
#include <limits>
#include <vector>

#include "protocol/changes.hpp"
#include "server/game/mode.hpp"

namespace kerf {

[[nodiscard]] constexpr std::int32_t saturated(std::int64_t points) {
  using Limits = std::numeric_limits<std::int32_t>;
  return static_cast<std::int32_t>(std::clamp<std::int64_t>(points, Limits::min(), Limits::max()));
}

class Scoreboard {
 public:
  /// Every change goes into `changes`, which is borrowed.
  explicit Scoreboard(Changes& changes) : changes_{changes} {}

  // In order of id.
  [[nodiscard]] std::span<const Score> players() const { return players_; }
  [[nodiscard]] std::span<const TeamScore> teams() const { return teams_; }
  /// Null for one who does not play.
  [[nodiscard]] const Score* find(PlayerId player) const;

  /// Adds a player or replaces their line. Their team's points stay as they are.
  void put(const Score& score);
  /// Their team keeps the points that they won for it.
  void remove(PlayerId player);
  void add_to_team(TeamId team, std::int32_t points);

  [[nodiscard]] std::vector<Standing> ranking(Ranking by) const;

 private:
  Changes& changes_;
  std::vector<Score> players_;
  std::vector<TeamScore> teams_;
};

}  // namespace kerf
