// The ways out to clients, as the host sees them. net and web give the real ones, and tests their own.
#pragma once

#include "kerf/protocol/messages.hpp"
#include "kerf/protocol/netcode/packet.hpp"

namespace kerf {

/// Which of this machine's addresses a peer dialled, so that answers leave from it. Keep it with the peer.
/// A default one leaves the choice to the system.
struct Route {
  Address source;
  std::uint32_t interface = 0;

  friend bool operator==(const Route&, const Route&) = default;
};

struct Peer {
  Address address;
  Route route;
};

/// One thread's way to send datagrams.
class DatagramOutlet {
 public:
  /// Room for the next datagram.
  [[nodiscard]] virtual netcode::DatagramBuffer buffer() = 0;
  /// Queues the first `size` bytes of buffer().
  virtual void commit(std::size_t size, const Peer& to) = 0;
  virtual void flush() = 0;

 protected:
  ~DatagramOutlet() = default;
};

/// A WebSocket. Only the front's thread calls it.
class FrameOutlet {
 public:
  virtual ~FrameOutlet() = default;
  virtual void send(ByteView payload) = 0;
  /// After what was sent.
  virtual void close(GoodbyeReason reason) = 0;
};

}  // namespace kerf
