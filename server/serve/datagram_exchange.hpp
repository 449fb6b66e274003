// Lets every worker read the one UDP socket. Whoever is about to take a turn empties it, and passes each
// datagram to the shard of its sender. So no thread reads them all, a stroke never waits for another thread
// to wake, and the others read on while one is slow. One that is preempted in the middle of passing a
// datagram on does hold up that shard's later ones.
#pragma once

#include <atomic>
#include <functional>

#include "server/base/mpsc_ring.hpp"
#include "server/host/front/router.hpp"
#include "server/net/udp_socket.hpp"

namespace kerf {

class DatagramExchange {
 public:
  /// Handshakes, and junk, that wait for the front. It is a full core's players, all rejoining at once.
  static constexpr std::size_t kQueuedStrangers = 2048;

  /// `wake_front` asks for pass_strangers to be called soon. Any thread may call it.
  DatagramExchange(std::size_t workers, std::function<void()> wake_front);

  [[nodiscard]] host::RouteTable& routes() { return routes_; }

  /// For a worker, with its own batch and stats.
  void read(net::ReceiveBatch& batch, host::HostStats& stats, Instant now);
  /// For the front: hands the router the datagrams that had no route.
  void pass_strangers(host::Router& router, Instant now);

 private:
  struct Stranger {
    net::Peer from;
    std::size_t size = 0;
    std::array<std::uint8_t, netcode::kMaxDatagramBytes> bytes;
  };

  host::RouteTable routes_;
  MpscRing<Stranger> strangers_{kQueuedStrangers};
  std::function<void()> wake_front_;
  std::atomic<bool> is_front_woken_{false};
};

}  // namespace kerf
