// kerf-sim's command line.
#pragma once

#include <iosfwd>

#include "kerf/client_sim/load/plan.hpp"

namespace kerf::sim {

struct Flags {
  Plan plan;
  std::string json;  // A file, "-" for standard output, or empty.
  bool scores = false;
};

/// Empty once it has printed the help or the version to `out`. Throws BadSetup.
[[nodiscard]] std::optional<Flags> parse_flags(std::span<const char* const> arguments, std::ostream& out);

}  // namespace kerf::sim
