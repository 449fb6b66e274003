#pragma once

#include <vector>

#include "server/cli/command.hpp"

namespace kerf {

/// Every subcommand of `kerf`, in the order of its help.
[[nodiscard]] std::vector<Command> all_commands();

}  // namespace kerf
