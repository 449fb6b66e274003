#include "server/cli/serve_command.hpp"

#include <csignal>

#include <unistd.h>

#include "server/serve/background_writer.hpp"
#include "server/serve/server.hpp"
#include "server/settings/setting_error.hpp"

namespace kerf {
namespace {

// Standard error may be a pipe that nobody reads, which must not keep the server from exiting.
int exit_with(int status, const std::exception& error) {
  BackgroundWriter{STDERR_FILENO}.write(std::string{"kerf: "} + error.what() + '\n');
  return status;
}

int serve_with(ServeSettings settings) {
  try {
    const ArenaCatalog arenas{settings.arenas, settings.builtin_arenas};
    return serve(std::move(settings), arenas) ? kExitOk : kExitRefused;
  } catch (const SettingError& error) {
    return exit_with(kExitRefused, error);
  }
}

}  // namespace

Command serve_command() {
  const auto texts = std::make_shared<SettingTexts>();
  const auto switches = std::make_shared<std::map<std::string, bool>>();
  Command command{
      {"serve"},
      "Host matches",
      "  kerf serve\n"
      "  kerf serve --listen 0.0.0.0:7777 --public-address 203.0.113.7:7777 --data-dir /var/lib/kerf\n"
      "  KERF_THREADS=4 kerf serve --config kerf.toml\n\n"
      "Each flag is also a variable (KERF_DATA_DIR) and a key of the --config file (data_dir)."};
  for (const ServeOption& option : serve_options()) {
    Flag& flag = command.flags.emplace_back(
        Flag{"--" + option.name, option.value, option.help, &(*texts)[option.name]});
    if (option.value.empty()) flag.target = &(*switches)[option.name];
  }
  command.flags.push_back({"--config", "FILE", "A TOML file of these settings", &(*texts)["config"]});
  command.run = [texts, switches](Console&) {
    for (const auto& [name, is_on] : *switches) (*texts)[name] = is_on ? "on" : "";
    // Looking up names and loading arenas can take a while, and come before the server's own handler.
    static_cast<void>(std::signal(SIGHUP, SIG_IGN));
    try {
      return serve_with(read_serve_settings(*texts, process_variable));
    } catch (const std::exception& error) {
      return exit_with(kExitUsage, error);
    }
  };
  return command;
}

}  // namespace kerf
