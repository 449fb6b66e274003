// Tokens, handshakes, and the way from an address or a WebSocket to its shard. It lives on the front's
// thread.
#pragma once

#include <memory>

#include "protocol/netcode/gate.hpp"
#include "server/host/front/address_limits.hpp"
#include "server/host/front/directory.hpp"
#include "server/host/route_table.hpp"

namespace kerf::host {

class Router {
 public:
  /// All references are borrowed. `spare` says goodbye to those whose room has closed.
  Router(const Directory& directory, AddressLimits& limits, ShardPort& spare, net::DatagramOutlet& datagrams,
         netcode::Gate gate);
  ~Router();

  /// A connect token for a seat, which has the client dial `server`.
  [[nodiscard]] Bytes mint(SeatId seat, const Address& server, Instant now);

  /// Answers to handshakes go to the outlet, which the caller flushes.
  void receive(std::span<std::uint8_t> datagram, const net::Peer& from, Instant now);

  /// Takes a WebSocket's first frame. If that is refused, the socket is told why and closed. Otherwise its
  /// shard reads the rest.
  std::optional<ConnectionHandle> open_socket(ByteView token, const Address& from,
                                              std::shared_ptr<WebSocketOutlet> socket, Instant now);

  /// Keeps the table, which is borrowed, up to date from now on.
  void publish_routes(RouteTable& routes) { routes_ = &routes; }

  [[nodiscard]] const HostStats& stats() const { return stats_; }
  [[nodiscard]] std::uint64_t connections_made() const { return connections_made_; }

 private:
  struct HandlesByAddress;

  ConnectionHandle admit(const netcode::Admission& admission, const net::Route& route,
                         std::shared_ptr<WebSocketOutlet> socket);

  const Directory& directory_;
  AddressLimits& limits_;
  ShardPort& spare_;
  net::DatagramOutlet& datagrams_;
  netcode::Gate gate_;
  std::unique_ptr<HandlesByAddress> handles_;
  RouteTable* routes_ = nullptr;
  std::uint64_t connections_made_ = 0;
  HostStats stats_;
};

}  // namespace kerf::host
