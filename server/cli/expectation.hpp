// Whether what a playtest shows has the values that a step expects. docs/playtest.md has the rules.
#pragma once

#include <optional>
#include <string>

#include <nlohmann/json_fwd.hpp>

namespace kerf {

/// The first difference, such as "scores[0].points is 3, not 4". Empty if there is none.
[[nodiscard]] std::optional<std::string> unmet_expectation(const nlohmann::json& expected,
                                                           const nlohmann::json& shown);

}  // namespace kerf
