#include "server/cli/program.hpp"

#include <iostream>

#include "server/cli/command_line.hpp"
#include "server/cli/commands.hpp"

namespace kerf {

int run_program(int argc, const char* const* argv) {
  Console console{std::cin, std::cout, std::cerr};
  return run_command_line(all_commands(), argc, argv, console);
}

}  // namespace kerf
