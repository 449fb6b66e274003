#pragma once

#include <span>
#include <string_view>
#include <utility>

#include "server/cli/command.hpp"

namespace kerf {

[[nodiscard]] Command new_command();

/// The path and the bytes of each file of a new game. cmake/embed.cmake writes the definition.
[[nodiscard]] std::span<const std::pair<std::string_view, std::string_view>> starter_files();

}  // namespace kerf
