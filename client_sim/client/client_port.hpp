#pragma once

#include "client_sim/client/join.hpp"
#include "protocol/netcode/address.hpp"

namespace kerf {

/// The I/O that a ClientCore needs. It is implemented with real sockets, and by simulations.
class ClientPort {
 public:
  virtual ~ClientPort() = default;

  /// Each call needs exactly one ClientCore::answer_join, which may come before this returns.
  virtual void request_join(const JoinCall& call, Instant now) = 0;
  /// Replaces the socket, if there is one, with one on a new port. Throws std::system_error if it cannot.
  /// An implementation for WebSockets knows its own endpoint, and is given an empty address.
  virtual void open_socket(const Address& server) = 0;
  virtual void send(ByteView datagram, Instant now) = 0;
  virtual void close_socket() = 0;
};

}  // namespace kerf
