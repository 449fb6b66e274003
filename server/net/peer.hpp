// Where a datagram goes, and an interface for sending one. SendBatch is the real one; tests have their own.
#pragma once

#include "protocol/netcode/address.hpp"
#include "protocol/netcode/packet.hpp"

namespace kerf::net {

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
  /// Where to write the next datagram.
  [[nodiscard]] virtual netcode::DatagramBuffer buffer() = 0;
  /// Queues the first `size` bytes of buffer().
  virtual void commit(std::size_t size, const Peer& to) = 0;
  virtual void flush() = 0;

 protected:
  ~DatagramOutlet() = default;
};

}  // namespace kerf::net
