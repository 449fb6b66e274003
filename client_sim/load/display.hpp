// What the load tool shows to people.
#pragma once

#include "kerf/client_sim/load/figures.hpp"
#include "kerf/client_sim/load/plan.hpp"

namespace kerf::sim {

/// The text with no control characters, which could end a line or command a terminal.
[[nodiscard]] std::string printable(std::string text);

/// In ASCII, and with no line end, as the next has none.
[[nodiscard]] std::string progress_line(const Plan& plan, const Figures& figures, Duration elapsed);
/// The round, clock and scores of the client's room. Empty unless it is connected or rejoining.
[[nodiscard]] std::string scoreboard_line(const ClientCore& client, Instant now);
[[nodiscard]] std::string summary_table(const Plan& plan, const Outcome& outcome);

}  // namespace kerf::sim
