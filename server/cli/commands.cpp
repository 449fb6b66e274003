#include "kerf/server/cli/commands.hpp"

namespace kerf {

std::vector<Command> all_commands() {
  std::vector<Command> commands;
  return commands;
}

}  // namespace kerf
