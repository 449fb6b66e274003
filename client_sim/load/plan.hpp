// What a run is to do, as plain data.
#pragma once

#include <stdexcept>
#include <string>

#include "kerf/client_sim/link/link.hpp"
#include "kerf/protocol/messages.hpp"

namespace kerf::sim {

struct Plan {
  std::string server;
  std::string arena;  // Empty for the server's default.
  std::string room;
  std::string admin;  // The admin port's URL, if bots get their tokens there.
  std::string admin_token;

  std::size_t clients = 8;
  std::size_t spectators = 0;
  Duration duration{};  // 0 for until it is stopped.
  std::uint64_t seed = 0;
  std::size_t threads = 1;

  double skill = 0.7;
  double strokes_per_second = 2;
  Encoding encoding = Encoding::kPacked;
  LinkProfile up;
  LinkProfile down;

  [[nodiscard]] std::size_t bots() const { return clients + spectators; }
};

/// The run cannot be made. Its text is one line for the user.
struct BadSetup : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace kerf::sim
