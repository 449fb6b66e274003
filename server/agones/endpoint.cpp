#include "server/agones/endpoint.hpp"

#include <algorithm>

namespace kerf::agones {
namespace {

// Agones splits a TCPUDP port into NAME-tcp and NAME-udp, and says nothing else of protocols.
int port_rank(const GameServer::Port& port) {
  if (port.name == std::string{kGamePort} + "-udp") return 0;
  if (port.name == kGamePort) return 1;
  if (port.name.ends_with("-udp")) return 2;
  return port.name.ends_with("-tcp") ? 4 : 3;
}

std::string host_of(const GameServer& server) {
  const bool is_internal = std::ranges::any_of(server.addresses, [&](const GameServer::NodeAddress& node) {
    return node.type == "InternalDNS" && node.address == server.address;
  });
  const std::string_view type = is_internal ? "InternalIP" : "ExternalIP";
  std::optional<Address> best = Address::parse_ip(server.address);
  for (const GameServer::NodeAddress& node : server.addresses) {
    const std::optional<Address> ip = node.type == type ? Address::parse_ip(node.address) : std::nullopt;
    // More players have IPv4.
    if (ip && (!best || (ip->is_v4() && !best->is_v4()))) best = ip;
  }
  return best ? best->ip_string() : server.address;
}

}  // namespace

std::optional<Endpoint> endpoint_of(const GameServer& server) {
  const auto port = std::ranges::min_element(server.ports, {}, port_rank);
  if (server.address.empty() || port == server.ports.end() || port->number == 0) return std::nullopt;
  return Endpoint{host_of(server), port->number};
}

}  // namespace kerf::agones
