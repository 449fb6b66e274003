// Tokens, handshakes, and the way from an address or a WebSocket to its shard. It lives on the front's
// thread.
#pragma once

#include <memory>

#include "kerf/protocol/netcode/gate.hpp"
#include "kerf/server/host/address_limits.hpp"
#include "kerf/server/host/directory.hpp"

namespace kerf {

/// A connection's way in.
struct Inlet {
  ShardPort* shard = nullptr;
  ConnectionId id{};
};

class Router {
 public:
  /// All references are borrowed. `spare` says goodbye to those whose room has closed.
  Router(const Directory& directory, AddressLimits& limits, ShardPort& spare, DatagramOutlet& datagrams,
         netcode::Gate gate);
  ~Router();

  /// A connect token for a seat, which has the client dial `server`.
  [[nodiscard]] Bytes mint(SeatId seat, const Address& server, Instant now);

  /// Answers to handshakes go to the outlet, which the caller flushes.
  void receive(std::span<std::uint8_t> datagram, const Peer& from, Instant now);

  /// Takes a WebSocket's first frame. If that is refused, the socket is told why and closed.
  std::optional<Inlet> open_socket(ByteView token, const Address& from, std::shared_ptr<FrameOutlet> socket,
                                   Instant now);
  void receive(Inlet inlet, std::span<std::uint8_t> frame, Instant now);
  static void hang_up(Inlet inlet);

  [[nodiscard]] const HostStats& stats() const { return stats_; }
  [[nodiscard]] std::uint64_t connections_made() const { return connections_made_; }

 private:
  struct Inlets;

  Inlet admit(const netcode::Admission& admission, const Route& route, std::shared_ptr<FrameOutlet> socket);
  void deliver(Inlet inlet, std::span<std::uint8_t> bytes, Instant now);

  const Directory& directory_;
  AddressLimits& limits_;
  ShardPort& spare_;
  DatagramOutlet& datagrams_;
  netcode::Gate gate_;
  std::unique_ptr<Inlets> inlets_;
  std::uint64_t connections_made_ = 0;
  HostStats stats_;
};

}  // namespace kerf
