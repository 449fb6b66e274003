#include "server/cli/command_line.hpp"

#include <map>
#include <ostream>

#include <CLI/CLI.hpp>

namespace kerf {
namespace {

void add_flag(CLI::App& app, const Flag& flag) {
  CLI::Option* option = std::visit(
      [&]<typename Value>(Value* target) {
        if constexpr (std::is_same_v<Value, bool>) {
          return app.add_flag(flag.name, *target, flag.help);
        } else {
          return app.add_option(flag.name, *target, flag.help)->type_name(flag.value);
        }
      },
      flag.target);
  option->required(flag.required);
  if (flag.hidden) option->group("");
}

constexpr const char* kRootExamples = R"(Examples:
  kerf serve                           Host matches, to play at http://127.0.0.1:7777
  kerf serve --config kerf.toml        The same, with settings from a file
  kerf health                          Ask that server whether it is well
  kerf arena check castle.toml         Check an arena of your own
  kerf playtest castle.toml win.jsonl  Play it from a list of steps, with no server
  kerf replay verify MATCH.kerf        Check a match's result against its inputs
  kerf serve --help                    Each subcommand has flags and examples of its own)";

CLI::App& add_command(CLI::App& root, const Command& command, std::map<std::string, CLI::App*>& groups) {
  CLI::App* parent = &root;
  if (command.path.size() > 1) {
    CLI::App*& group = groups[command.path.front()];
    if (group == nullptr) {
      group = root.add_subcommand(command.path.front(), "Work with " + command.path.front() + " files");
      group->require_subcommand(1)->footer("Examples:");
    }
    group->footer(group->get_footer() + '\n' + command.examples.substr(0, command.examples.find('\n')));
    parent = group;
  }
  CLI::App* app = parent->add_subcommand(command.path.back(), command.summary);
  app->footer(command.examples.empty() ? "" : "Examples:\n" + command.examples);
  for (const Flag& flag : command.flags) add_flag(*app, flag);
  return *app;
}

}  // namespace

int run_command_line(std::span<const Command> commands, int argc, const char* const* argv, Console& console) {
  CLI::App root{"kerf: an authoritative server for multiplayer cutting games", "kerf"};
  root.set_version_flag("--version", "kerf " KERF_VERSION);
  root.require_subcommand(0, 1)->footer(kRootExamples);
  std::map<std::string, CLI::App*> groups;
  std::vector<const CLI::App*> apps;
  for (const Command& command : commands) apps.push_back(&add_command(root, command, groups));

  try {
    root.parse(argc, argv);
    for (std::size_t i = 0; i < commands.size(); ++i) {
      if (apps[i]->parsed()) return commands[i].run(console);
    }
    console.err << root.help();
  } catch (const CLI::Success& request) {
    return root.exit(request, console.out, console.err);
  } catch (const CLI::ParseError& error) {
    console.err << "kerf: " << error.what() << " (see --help)\n";
  } catch (const std::exception& error) {
    console.err << "kerf: " << error.what() << '\n';
  }
  return kExitUsage;
}

}  // namespace kerf
