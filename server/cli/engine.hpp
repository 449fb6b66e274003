#pragma once

#include <memory>

#include "kerf/server/cli/serve_settings.hpp"
#include "kerf/server/host/local_shard.hpp"
#include "kerf/server/host/worker.hpp"
#include "kerf/server/net/udp_socket.hpp"
#include "kerf/server/web/event_loop.hpp"

namespace kerf {

/// The host on a real socket, clock and threads. The front runs on the loop's thread, and so does the one
/// shard of a server with one thread.
class Engine {
 public:
  /// Everything is borrowed.
  Engine(const ServeSettings& settings, const ArenaCatalog& arenas, Archive& archive, UdpSocket& socket,
         EventLoop& loop, const Logger& log);
  ~Engine();

  /// Checkpoints every room, says goodbye to everyone, and calls `then` on the loop's thread.
  void stop(const std::function<void()>& then);

  [[nodiscard]] Front& front() { return *front_; }
  [[nodiscard]] std::vector<const HostStats*> shard_stats() const;
  /// Whether every worker has turned in the last few seconds.
  [[nodiscard]] bool healthy();

 private:
  struct Pulse {
    std::uint64_t turns = 0;
    Instant at;
  };

  ShardWiring wiring_for(DatagramOutlet& datagrams, const Logger& log);
  void pump();
  std::size_t receive(Instant now);
  void await_work(std::size_t received, Instant now);

  Archive& archive_;
  EventLoop& loop_;
  ReceiveBatch incoming_;
  SendBatch outgoing_;
  Timer timer_;
  ReadableWatch readable_;
  std::vector<std::unique_ptr<SendBatch>> worker_batches_;
  std::vector<std::unique_ptr<Worker>> workers_;
  std::unique_ptr<LocalShard> local_;
  std::vector<ShardPort*> shards_;
  std::vector<Pulse> pulses_;  // One for each worker.
  std::unique_ptr<Front> front_;
  Duration cpu_time_after_pump_{};
};

}  // namespace kerf
