// Puts names and accounts to a match's ranking.
#pragma once

#include <vector>

#include "server/host/room/seats.hpp"
#include "server/replay/result.hpp"

namespace kerf::host {

/// The match's ranking in its order, and then those who left.
[[nodiscard]] std::vector<Placing> placings_of(const std::vector<Standing>& ranking, const Seats& seats,
                                               std::vector<Leaver> leavers);

/// The ranking that players were shown for a stored result.
[[nodiscard]] std::vector<Standing> standings_of(const MatchResult& result);

}  // namespace kerf::host
