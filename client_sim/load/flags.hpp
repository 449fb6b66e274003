// kerf-sim's command line.
#pragma once

#include <iosfwd>

#include "client_sim/load/capacity.hpp"
#include "client_sim/load/compare.hpp"

namespace kerf::sim {

enum class Command : std::uint8_t { kPlay, kDescribe, kMerge, kCompare };

struct Flags {
  Command command = Command::kPlay;
  Plan plan;                                      // A merge has only its thresholds.
  std::optional<SearchSettings> search_settings;  // For a search for capacity.
  std::vector<std::string> reports;
  std::vector<Tolerance> tolerances;
  // Each of these two is a file, "-" for standard output, or empty.
  std::string json;
  std::string html;
  bool scores = false;
};

/// Empty once it has printed the help or the version to `out`. Throws std::runtime_error, with one line.
[[nodiscard]] std::optional<Flags> parse_flags(std::span<const char* const> arguments, std::ostream& out);

}  // namespace kerf::sim
