#pragma once

#include "server/agones/calls.hpp"

namespace kerf::agones {

struct Endpoint {
  std::string host;  // An IP address, or a name if the node lists none.
  std::uint16_t port = 0;
};

/// Where players send their datagrams. Empty until Agones has assigned an address and a port.
[[nodiscard]] std::optional<Endpoint> endpoint_of(const GameServer& server);

}  // namespace kerf::agones
