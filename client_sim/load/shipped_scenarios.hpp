#pragma once

#include <span>
#include <string_view>
#include <utility>

namespace kerf {

/// The name and the text of each file in client_sim/scenarios. cmake/embed.cmake writes the definition.
[[nodiscard]] std::span<const std::pair<std::string_view, std::string_view>> shipped_scenarios();

}  // namespace kerf
