// One connection's way of carrying payloads, from its token to its end.
#pragma once

#include <memory>
#include <optional>

#include "client_sim/client/client_port.hpp"
#include "protocol/netcode/random.hpp"

namespace kerf {

class Carrier {
 public:
  virtual ~Carrier() = default;

  /// The payload in what came from the socket; empty if there is none. Valid until the next call.
  virtual ByteView receive(ByteView datagram, Instant now) = 0;
  /// Gives the bytes that it took on the wire. Only while connected().
  virtual std::size_t send(ByteView payload, Instant now) = 0;
  /// Shakes hands, keeps alive and times out. Gives the bytes sent.
  virtual std::size_t poll(Instant now) = 0;
  /// Tells the server, and closes the socket.
  virtual void close(Instant now) = 0;

  [[nodiscard]] virtual bool connected() const = 0;
  [[nodiscard]] virtual std::optional<ClientReason> failure() const = 0;
  [[nodiscard]] virtual Instant wake_at() const = 0;
};

/// netcode over UDP. It opens the port's socket at its first poll.
[[nodiscard]] std::unique_ptr<Carrier> make_netcode_carrier(ByteView token, ClientPort& port,
                                                            netcode::RandomSource random, Instant now);

/// A packet to a frame, for a port whose socket is a WebSocket to the server that it joined at.
[[nodiscard]] std::unique_ptr<Carrier> make_frame_carrier(Bytes token, ClientPort& port, Instant now);

}  // namespace kerf
