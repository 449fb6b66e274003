#include "server/cli/commands.hpp"

#include "server/cli/arena_command.hpp"
#include "server/cli/arena_import_command.hpp"
#include "server/cli/collide_command.hpp"
#include "server/cli/cut_command.hpp"
#include "server/cli/health_command.hpp"
#include "server/cli/new_command.hpp"
#include "server/cli/playtest_command.hpp"
#include "server/cli/replay_command.hpp"
#include "server/cli/serve_command.hpp"

namespace kerf {

std::vector<Command> all_commands() {
  std::vector<Command> commands;
  commands.push_back(serve_command());
  commands.push_back(health_command());
  commands.push_back(new_command());
  commands.push_back(arena_check_command());
  commands.push_back(arena_import_command());
  commands.push_back(playtest_command());
  commands.push_back(cut_command());
  commands.push_back(collide_command());
  commands.push_back(replay_verify_command());
  commands.push_back(replay_info_command());
  commands.push_back(replay_events_command());
  return commands;
}

}  // namespace kerf
