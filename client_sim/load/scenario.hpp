// Scenario files. docs/load-testing.md lists their keys.
#pragma once

#include "client_sim/load/plan.hpp"

namespace kerf::sim {

/// `given` has what the command line says of servers, which wins over the top of the file but not over a
/// group. Throws a std::runtime_error whose text is "FILE:LINE: KEY: CAUSE".
[[nodiscard]] Plan parse_scenario(std::string_view toml, const std::string& file, const Plan& given);

/// Parses the file `name`, or the built-in scenario of that name if there is no such file.
[[nodiscard]] Plan load_scenario(const std::string& name, const Plan& given);

}  // namespace kerf::sim
