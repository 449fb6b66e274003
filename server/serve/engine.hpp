#pragma once

#include <memory>

#include "server/host/shard/local_shard.hpp"
#include "server/host/shard/worker.hpp"
#include "server/net/udp_socket.hpp"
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
  host::ShardWiring wiring_for(net::DatagramOutlet& datagrams, const Logger& log);
  void pump();
  std::size_t receive(Instant now);
  void await_work(std::size_t received, Instant now);

  StorageQueue& storage_;
  EventLoop& loop_;
  net::ReceiveBatch incoming_;
  net::SendBatch outgoing_;
  Timer timer_;
  ReadableWatch readable_;
  std::vector<std::unique_ptr<net::SendBatch>> worker_batches_;
  std::vector<std::unique_ptr<host::Worker>> workers_;
  std::unique_ptr<host::LocalShard> local_;
  std::vector<host::ShardPort*> shards_;
  std::unique_ptr<host::Front> front_;
  Duration cpu_time_after_pump_{};
};

}  // namespace kerf
