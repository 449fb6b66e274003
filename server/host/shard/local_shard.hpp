#pragma once

#include "server/base/mailbox.hpp"
#include "server/host/shard/shard.hpp"
#include "server/host/shard_port.hpp"

namespace kerf::host {

/// A shard on the front's own thread, so that datagrams reach it with no queue between threads.
class LocalShard final : public ShardPort {
 public:
  /// `wake` asks for run() to be called soon. Any thread may call it.
  LocalShard(ShardWiring wiring, std::function<void()> wake)
      : shard_{std::move(wiring)}, wake_{std::move(wake)} {}

  void post(ShardOrder order) override {
    if (orders_.post(std::move(order))) wake_();
  }

  bool deliver(ConnectionId id, std::span<std::uint8_t> bytes, Instant now) override {
    shard_.receive(id, bytes, now);
    return true;
  }

  /// It runs on the caller's own thread, so it cannot be stalled while it is asked.
  [[nodiscard]] Duration stalled_for(Instant) const override { return {}; }
  [[nodiscard]] const HostStats& stats() const override { return shard_.stats(); }
  [[nodiscard]] Shard& shard() { return shard_; }

  void run(Instant now) {
    orders_.take_all([&](ShardOrder& order) { shard_.carry_out(std::move(order), now); });
    shard_.run();
  }

 private:
  Shard shard_;
  std::function<void()> wake_;
  Mailbox<ShardOrder> orders_;
};

}  // namespace kerf::host
