#include "server/host/route_table.hpp"

namespace kerf::host {

void RouteTable::add(const Address& address, ConnectionHandle handle) {
  const std::uint64_t key = key_of(address);
  for (Route& route : buckets_[bucket_of(key)].routes) {
    if (route.key != 0) continue;
    route.shard = handle.shard;
    route.id = handle.id;
    route.key = key;
    return;
  }
}

void RouteTable::remove(const Address& address) {
  const std::uint64_t key = key_of(address);
  for (Route& route : buckets_[bucket_of(key)].routes) {
    if (route.key == key) route.key = 0;
  }
}

std::optional<ConnectionHandle> RouteTable::find(const Address& address) const {
  const std::uint64_t key = key_of(address);
  for (const Route& route : buckets_[bucket_of(key)].routes) {
    if (route.key == key) return ConnectionHandle{route.shard, route.id};
  }
  return std::nullopt;
}

}  // namespace kerf::host
