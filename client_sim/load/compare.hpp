// Compares a run with a baseline.
#pragma once

#include "client_sim/load/report.hpp"

namespace kerf::sim {

inline constexpr std::string_view kPlayersHeld = "players_held";

/// How much worse a measure may be: a share of the baseline's value, and an amount on top.
struct Tolerance {
  std::string measure;  // One of measures(), or kPlayersHeld.
  double share = 0;
  double amount = 0;
};

struct Comparison {
  Ruling ruling = Ruling::kPassed;
  std::string table;
};

/// `given` add to the default tolerances, or replace them. Throws BadSetup for runs that do not compare.
[[nodiscard]] Comparison compare(const Report& baseline, const Report& run, std::span<const Tolerance> given);

}  // namespace kerf::sim
