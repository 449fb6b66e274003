#pragma once

#include "server/agones/calls.hpp"

namespace kerf::agones {

struct Endpoint {
  std::string host;  // A name only if the node lists no IP address to take for it.
  std::uint16_t port = 0;
};

/// Where players send their datagrams. Empty until Agones has said.
[[nodiscard]] std::optional<Endpoint> endpoint_of(const GameServer& server);

}  // namespace kerf::agones
