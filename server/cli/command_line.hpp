#pragma once

#include <span>

#include "server/cli/command.hpp"

namespace kerf {

/// Parses the arguments, runs the command that they name, and gives the exit status.
int run_command_line(std::span<const Command> commands, int argc, const char* const* argv, Console& console);

}  // namespace kerf
