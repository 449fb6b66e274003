#include "server/game/simulation/scoreboard.hpp"

#include <tuple>

namespace kerf {
namespace {

/// The line with this id, which is inserted in order if there is none.
template <typename Line, typename Id>
Line& line_of(std::vector<Line>& lines, Id Line::* field, Id id) {
  auto line = std::ranges::lower_bound(lines, id, {}, field);
  if (line == lines.end() || (*line).*field != id) line = lines.insert(line, Line{id});
  return *line;
}

}  // namespace

const Score* Scoreboard::find(PlayerId player) const {
  const auto found = std::ranges::find(players_, player, &Score::player);
  return found == players_.end() ? nullptr : &*found;
}

void Scoreboard::put(const Score& score) {
  line_of(players_, &Score::player, score.player) = score;
  line_of(changes_.scores, &Score::player, score.player) = score;
}

void Scoreboard::remove(PlayerId player) {
  const auto is_theirs = [player](const Score& score) { return score.player == player; };
  std::erase_if(players_, is_theirs);
  std::erase_if(changes_.scores, is_theirs);
  changes_.left.push_back(player);
}

void Scoreboard::add_to_team(TeamId team, std::int32_t points) {
  if (team == TeamId::kNone) return;
  TeamScore& line = line_of(teams_, &TeamScore::team, team);
  line.points = saturated(std::int64_t{line.points} + points);
  line_of(changes_.team_scores, &TeamScore::team, team) = line;
}

std::vector<Standing> Scoreboard::ranking(Ranking by) const {
  // A side is a team, or a player who is ranked alone.
  const auto side_of = [&](const Standing& standing) {
    const auto team = std::ranges::find(teams_, standing.team, &TeamScore::team);
    if (by == Ranking::kTeams && team != teams_.end()) {
      return std::tuple{-std::int64_t{team->points}, team->team, PlayerId::kNone};
    }
    return std::tuple{-std::int64_t{standing.points}, TeamId::kNone, standing.player};
  };
  std::vector<Standing> standings;
  standings.reserve(players_.size());
  for (const Score& score : players_) standings.push_back({score.player, score.team, score.points});
  std::ranges::sort(standings, {}, [&](const Standing& standing) {
    return std::tuple{side_of(standing), -std::int64_t{standing.points}, standing.player};
  });
  if (by == Ranking::kNone) return standings;

  std::uint16_t sides = 0;
  for (std::size_t i = 0; i < standings.size(); ++i) {
    const auto side = side_of(standings[i]);
    if (i == 0 || side != side_of(standings[i - 1])) ++sides;
    const bool ties = i > 0 && std::get<0>(side) == std::get<0>(side_of(standings[i - 1]));
    standings[i].rank = ties ? standings[i - 1].rank : sides;
  }
  return standings;
}

}  // namespace kerf
