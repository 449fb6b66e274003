#include <iostream>

#include "kerf/server/cli/command_line.hpp"
#include "kerf/server/cli/commands.hpp"

int main(int argc, char** argv) {
  kerf::Console console{std::cin, std::cout, std::cerr};
  return kerf::run_command_line(kerf::all_commands(), argc, argv, console);
}
