// Whether what a playtest shows has the values that a step expects. docs/playtest.md has the rules.
#pragma once

#include <optional>
#include <string>

#include <nlohmann/json_fwd.hpp>

namespace kerf {

/// The first difference, such as "scores[0].points is 3, not 4". Empty if there is none. Throws
/// LineRefusal for an unknown key, a bad range or a value of the wrong type, which no round could match.
[[nodiscard]] std::optional<std::string> unmet_expectation(const nlohmann::json& expected,
                                                           const nlohmann::json& shown);

}  // namespace kerf
