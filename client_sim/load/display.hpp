// What the load tool shows to people.
#pragma once

#include "client_sim/load/report.hpp"

namespace kerf::sim {

/// The text with no control characters, which could end a line or command a terminal.
[[nodiscard]] std::string printable(std::string text);

using Rows = std::vector<std::vector<std::string>>;

/// As lines, with the columns lined up and each cell made printable.
[[nodiscard]] std::string aligned(const Rows& rows);
/// Such as "1:05" or "2:00:30".
[[nodiscard]] std::string clock_text(std::int64_t seconds);

/// One line of ASCII. Like scoreboard_line(), it has no line end.
[[nodiscard]] std::string progress_line(const Figures& figures, const TargetLoad& target, Duration elapsed);
/// The round, clock and scores of the client's room. Empty unless it is connected or rejoining.
[[nodiscard]] std::string scoreboard_line(const ClientCore& client, Instant now);
[[nodiscard]] std::string step_line(const Capacity::Step& step);
/// The players held and what broke, in one sentence.
[[nodiscard]] std::string capacity_words(const Capacity& capacity);

/// A label and a text in each.
[[nodiscard]] Rows summary_rows(const Report& report);
/// The summary's rows and the verdict, as aligned text.
[[nodiscard]] std::string summary_table(const Report& report);
/// What a run would do.
[[nodiscard]] std::string plan_table(const Plan& plan);

}  // namespace kerf::sim
