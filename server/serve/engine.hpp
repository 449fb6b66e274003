#pragma once

#include <deque>
#include <memory>
#include <optional>

#include "server/host/shard/local_shard.hpp"
#include "server/host/shard/worker.hpp"
#include "server/net/udp_socket.hpp"
#include "server/serve/datagram_exchange.hpp"
#include "server/serve/serve_settings.hpp"
#include "server/web/event_loop.hpp"

namespace kerf {

/// The host on a real socket, clock and threads. The front runs on the loop's thread, and so does the one
/// shard of a server with one thread.
class Engine {
 public:
  /// Everything is borrowed.
  Engine(const ServeSettings& settings, const ArenaCatalog& arenas, StorageQueue& storage,
         net::UdpSocket& socket, EventLoop& loop, const Logger& log);
  ~Engine();

  /// Checkpoints every room, says goodbye to everyone, and calls `then` on the loop's thread.
  void stop(const std::function<void()>& then);

  [[nodiscard]] host::Front& front() { return *front_; }
  [[nodiscard]] std::vector<const host::HostStats*> shard_stats() const;

 private:
  /// One thread's ways to the network.
  struct Sockets {
    explicit Sockets(net::UdpSocket& socket) : incoming{socket}, outgoing{socket} {}

    net::ReceiveBatch incoming;
    net::SendBatch outgoing;
    net::WebSocketPoller websockets;
  };

  host::ShardWiring wiring_for(Sockets& sockets, const Logger& log);
  void start_workers(std::size_t count, net::UdpSocket& socket, const Logger& log);
  [[nodiscard]] bool workers_read_socket(Instant now) const;
  void pump();
  std::size_t take_turns(Instant start);
  std::size_t receive(Instant now);
  void await_work(std::size_t received, Instant now);

  StorageQueue& storage_;
  EventLoop& loop_;
  Sockets sockets_;
  Timer timer_;
  ReadableWatch readable_;
  std::optional<DatagramExchange> exchange_;  // Only with workers.
  std::deque<Sockets> worker_sockets_;
  std::vector<std::unique_ptr<host::Worker>> workers_;
  std::unique_ptr<host::LocalShard> local_;
  std::vector<host::ShardPort*> shards_;
  std::unique_ptr<host::Front> front_;
  Duration cpu_time_after_pump_{};
};

}  // namespace kerf
