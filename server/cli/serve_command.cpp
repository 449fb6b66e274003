#include "server/cli/serve_command.hpp"

#include <ostream>

#include "server/serve/server.hpp"
#include "server/settings/setting_error.hpp"

namespace kerf {

Command serve_command() {
  const auto texts = std::make_shared<SettingTexts>();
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
    ServeSettings settings = read_serve_settings(*texts, process_variable);
    try {
      const ArenaCatalog arenas{settings.arenas};
      serve(std::move(settings), arenas, console.out);
    } catch (const SettingError& error) {
      console.err << "kerf: " << error.what() << '\n';
      return kExitRefused;
    }
    return kExitOk;
  };
  return command;
}

}  // namespace kerf
