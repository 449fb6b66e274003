// A run from its first join to its report.
#pragma once

#include <iosfwd>

#include "client_sim/load/capacity.hpp"

namespace kerf::sim {

/// Where a run shows how it is going.
struct Progress {
  std::ostream& lines;     // For scores and steps.
  std::ostream& terminal;  // For one line that is redrawn.
  int columns = 0;         // The terminal's width; 0 if it is no terminal.
  bool scores = false;     // Shows a room's scores instead of the progress line.
};

/// Plays the plan's stages, or with `search_settings` searches for capacity with its groups. Meanwhile
/// SIGINT, SIGTERM and SIGHUP end the run, so the process's other threads must block them. Throws BadSetup.
[[nodiscard]] Report run_plan(const Plan& plan, const std::optional<SearchSettings>& search_settings,
                              const Progress& progress);

}  // namespace kerf::sim
