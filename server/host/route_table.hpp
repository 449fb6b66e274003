// The way from a datagram's sender to its shard, for every thread that reads the socket.
#pragma once

#include <array>
#include <atomic>
#include <optional>
#include <vector>

#include "server/host/shard_port.hpp"

namespace kerf::host {

/// Names a connection and the shard that has it.
struct ConnectionHandle {
  ShardPort* shard = nullptr;
  ConnectionId id{};
};

/// The front writes it, and any thread reads it with no lock. It is only a cache of the front's own map: an
/// address that finds no place here has its datagrams routed by the front. A reader that races with a change
/// may get a wrong handle, and that connection then drops the datagram as forged.
class RouteTable {
 public:
  /// It has places for all but a few in a thousand of so many addresses.
  explicit RouteTable(std::size_t addresses) : buckets_(addresses) {}

  void add(const Address& address, ConnectionHandle handle);
  void remove(const Address& address);
  [[nodiscard]] std::optional<ConnectionHandle> find(const Address& address) const;

 private:
  struct Route {
    std::atomic<std::uint64_t> key{0};  // 0 while it is free.
    std::atomic<ShardPort*> shard{nullptr};
    std::atomic<ConnectionId> id{};
  };
  struct alignas(64) Bucket {
    std::array<Route, 5> routes;
  };

  [[nodiscard]] std::uint64_t key_of(const Address& address) const { return hash_(address) | 1U; }
  [[nodiscard]] std::size_t bucket_of(std::uint64_t key) const { return (key >> 1U) % buckets_.size(); }

  AddressHash hash_;  // Its secret key keeps anyone from choosing an address that shares another's key.
  std::vector<Bucket> buckets_;
};

}  // namespace kerf::host
