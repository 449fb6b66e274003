#include "server/cli/health_command.hpp"

#include <algorithm>
#include <ostream>

#include <nlohmann/json.hpp>

#include "client_sim/client/http_client.hpp"
#include "server/serve/serve_settings.hpp"
#include "server/serve/setting_values.hpp"

namespace kerf {
namespace {

struct HealthFlags {
  SettingTexts settings;
  bool ready = false;
  std::string timeout = "3";
};

// The other settings are not read: a public name that does not resolve is no reason to fail, or to wait.
bool leads_to_admin_port(std::string_view setting) {
  return setting == "listen" || setting == "admin-listen";
}

Address address_to_probe(const SettingTexts& flags) {
  const Address admin = admin_address_of(read_serve_settings(flags, process_variable, leads_to_admin_port));
  if (admin.port() == 0)
    throw std::runtime_error{"the admin port is any free one; name it with --admin-listen"};
  return admin.is_unspecified() ? Address::loopback(admin.port()) : admin;
}

// Throws an error with the cause unless the server is healthy.
void probe_health(const HealthFlags& flags) {
  constexpr std::size_t kMaxAnswerBytes = 4096;
  Duration timeout{};
  try {
    timeout = seconds_from(flags.timeout, 0.01, 600);
  } catch (const std::invalid_argument& error) {
    throw std::invalid_argument{std::string{"--timeout: "} + error.what()};
  }
  const std::string address = address_to_probe(flags.settings).to_string();
  const HttpAnswer answer = http_fetch({.url = address + (flags.ready ? "/readyz" : "/healthz"),
                                        .timeout = timeout,
                                        .max_answer_bytes = kMaxAnswerBytes});
  if (answer.failure) throw std::runtime_error{answer.failure->message};

  const auto body = nlohmann::json::parse(answer.body, nullptr, false);
  if (answer.status == 200 && body.contains("status") && body["status"] == "ok") return;
  if (answer.status == 503 && body.contains("message") && body["message"].is_string())
    throw std::runtime_error{body["message"].get<std::string>()};
  throw std::runtime_error{address + " is not kerf's admin port: it answered " +
                           std::to_string(answer.status)};
}

}  // namespace

Command health_command() {
  const auto flags = std::make_shared<HealthFlags>();
  Command command{{"health"},
                  "Ask a running server whether its workers tick",
                  "  kerf health\n"
                  "  kerf health --config /etc/kerf/kerf.toml --ready\n"
                  "  kerf health --admin-listen 10.0.0.5:7778 --timeout 1\n\n"
                  "It finds the admin port from the flags, variables and file that `kerf serve` takes.\n"
                  "Exits 0 if the server is healthy, and else 1, with the cause."};
  command.flags = {{"--listen", "HOST:PORT", "As the server has it", &flags->settings["listen"]},
                   {"--admin-listen", "HOST:PORT", "As the server has it", &flags->settings["admin-listen"]},
                   {"--config", "FILE", "The server's TOML file", &flags->settings["config"]},
                   {"--ready", "", "Also fail while it takes no new players, as in a drain", &flags->ready},
                   {"--timeout", "SECONDS", "How long to wait for an answer (default 3)", &flags->timeout}};
  for (const ServeOption& option : serve_options()) {
    if (leads_to_admin_port(option.name)) continue;
    command.flags.push_back(
        {.name = "--" + option.name, .target = &flags->settings[option.name], .hidden = true});
  }
  command.run = [flags](Console& console) {
    try {
      probe_health(*flags);
    } catch (const std::exception& error) {
      std::string cause = error.what();
      std::ranges::replace_if(cause, [](unsigned char c) { return c < ' '; }, ' ');
      console.err << "kerf: " << cause << '\n';
      return kExitRefused;
    }
    console.out << "ok\n";
    return kExitOk;
  };
  return command;
}

}  // namespace kerf
