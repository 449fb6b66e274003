#pragma once

#include <atomic>
#include <thread>

#include "server/base/mailbox.hpp"
#include "server/base/mpsc_ring.hpp"
#include "server/base/waker.hpp"
#include "server/host/shard/shard.hpp"
#include "server/host/shard_port.hpp"

namespace kerf::host {

/// A shard on a thread of its own. Orders wake it. Datagrams and frames do not: it reads them before
/// each turn.
class Worker final : public ShardPort {
 public:
  /// Several turns' datagrams for as many players as a core can hold.
  static constexpr std::size_t kQueuedDatagrams = 2048;

  /// Reads the UDP socket, and delivers what it finds to any shard. Returns how soon it must be read again,
  /// if it is busy.
  using SocketReader = std::function<std::optional<Duration>(HostStats& stats, Instant now)>;

  explicit Worker(ShardWiring wiring, SocketReader read_socket = {});
  ~Worker() override { stop(); }

  /// Carries out the orders that were posted, and ends the thread.
  void stop();

  void post(ShardOrder order) override;
  bool deliver(ConnectionId id, std::span<std::uint8_t> bytes, Instant now) override;
  [[nodiscard]] Duration stalled_for(Instant now) const override { return now - woke_at_.load(); }
  [[nodiscard]] const HostStats& stats() const override { return shard_.stats(); }
  /// Whether it has turns to take, and so reads the socket every few milliseconds unless it is stalled.
  [[nodiscard]] bool has_turns() const { return has_turns_; }

 private:
  struct Delivery {
    ConnectionId id{};
    Instant arrived;
    std::size_t size = 0;
    std::array<std::uint8_t, netcode::kMaxDatagramBytes> bytes;
  };

  void work();
  void sleep(std::optional<Duration> at_most) const;

  Shard shard_;
  SocketReader read_socket_;
  Mailbox<ShardOrder> orders_;
  MpscRing<Delivery> deliveries_{kQueuedDatagrams};
  Waker waker_;
  std::atomic<bool> stopping_{false};
  std::atomic<bool> has_turns_{false};
  std::atomic<Instant> woke_at_{std::chrono::steady_clock::now()};
  std::thread thread_;
};

}  // namespace kerf::host
