#pragma once

#include <functional>

#include "server/host/shard/connection.hpp"

namespace kerf::host {

class Shard;

/// How the front reaches a shard, which may run on another thread.
class ShardPort {
 public:
  using Order = std::function<void(Shard&, Instant)>;

  virtual ~ShardPort() = default;

  /// Orders are carried out in turn, and never from within this call. Any thread.
  virtual void post(Order order) = 0;
  /// Hands over a datagram or a snapshot, which it may overwrite. False if the shard is too far behind to
  /// take it.
  virtual bool deliver(ConnectionId id, std::span<std::uint8_t> bytes, Instant now) = 0;
  [[nodiscard]] virtual const HostStats& stats() const = 0;
};

}  // namespace kerf::host
