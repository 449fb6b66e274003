#include "server/host/room/round_result.hpp"

#include <algorithm>

namespace kerf::host {

std::vector<Placing> placings_of(const std::vector<Standing>& ranking, const Seats& seats,
                                 std::vector<Leaver> leavers) {
  std::vector<Placing> placings;
  for (const Standing& standing : ranking) {
    Placing& placing = placings.emplace_back(
        Placing{standing.player, {}, {}, standing.team, standing.points, standing.rank});
    // One who left after the last step is still in the match.
    const auto leaver = std::ranges::find(leavers, standing.player, &Leaver::player);
    if (const Seat* seat = seats.find(standing.player)) {
      placing.name = seat->holder.name;
      placing.account = seat->holder.account;
    } else if (leaver != leavers.end()) {
      placing.name = leaver->name;
      placing.account = leaver->account;
      leavers.erase(leaver);
    }
  }
  for (const Leaver& leaver : leavers) {
    placings.push_back({leaver.player, leaver.name, leaver.account, leaver.team, leaver.points, 0, true});
  }
  return placings;
}

std::vector<Standing> standings_of(const MatchResult& result) {
  std::vector<Standing> standings;
  for (const Placing& placing : result.ranking) {
    if (!placing.left) standings.push_back({placing.player, placing.team, placing.points, placing.rank});
  }
  return standings;
}

}  // namespace kerf::host
