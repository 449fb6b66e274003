#include "kerf/server/cli/serve_command.hpp"

#include <cstdlib>
#include <ostream>

#include "kerf/server/arenas/arena_error.hpp"
#include "kerf/server/cli/server.hpp"

namespace kerf {
namespace {

std::optional<std::string> process_variable(const std::string& name) {
  const char* value = std::getenv(name.c_str());  // NOLINT(concurrency-mt-unsafe): no thread has started.
  return value ? std::optional<std::string>{value} : std::nullopt;
}

}  // namespace

Command serve_command() {
  const auto texts = std::make_shared<std::map<std::string, std::string>>();
  Command command{
      {"serve"},
      "Host matches",
      "  kerf serve\n"
      "  kerf serve --listen 0.0.0.0:7777 --public-address 203.0.113.7:7777 --data-dir /var/lib/kerf\n"
      "  KERF_THREADS=4 kerf serve --config kerf.toml\n\n"
      "Each flag is also a variable (KERF_DATA_DIR) and a key of the --config file (data_dir)."};
  for (const ServeOption& option : serve_options()) {
    command.flags.push_back({"--" + option.name, option.value, option.help, &(*texts)[option.name]});
  }
  command.flags.push_back({"--config", "FILE", "A TOML file of these settings", &(*texts)["config"]});
  command.run = [texts](Console& console) {
    std::map<std::string, std::string> given = *texts;
    std::erase_if(given, [](const auto& flag) { return flag.second.empty(); });
    ServeSettings settings = read_serve_settings(given, process_variable);
    try {
      const ArenaCatalog arenas{settings.arenas};
      serve(std::move(settings), arenas, console.out);
    } catch (const ArenaError& error) {
      console.err << "kerf: " << error.what() << '\n';
      return kExitRefused;
    }
    return kExitOk;
  };
  return command;
}

}  // namespace kerf
