#include "server/host/front/address_limits.hpp"

namespace kerf::host {

bool AddressLimits::is_exempt(const Address& address) const {
  return address.is_loopback() || netcode::any_contains(exempt_, address);
}

bool AddressLimits::allows(RequestKind kind, const Address& address, Instant now) {
  return is_exempt(address) || use_of(address, now).buckets.at(raw(kind)).take(now);
}

// A connection has proved its address and has a seat, so these entries are bounded by the server's seats.
bool AddressLimits::add_connection(const Address& address) {
  if (is_exempt(address)) return true;
  std::size_t& connections = uses_[address.limit_key()].connections;
  if (connections >= kMaxConnectionsPerAddress) return false;
  ++connections;
  return true;
}

void AddressLimits::remove_connection(const Address& address) {
  if (!is_exempt(address)) --uses_.at(address.limit_key()).connections;
}

AddressLimits::Use& AddressLimits::use_of(const Address& address, Instant now) {
  constexpr std::chrono::seconds kSweepPeriod{10};
  if (now - swept_at_ > kSweepPeriod) {
    swept_at_ = now;
    std::erase_if(uses_, [now](const auto& entry) {
      return entry.second.connections == 0 &&
             std::ranges::all_of(entry.second.buckets,
                                 [now](const TokenBucket& kind) { return kind.full(now); });
    });
  }
  const Address key = address.limit_key();
  return uses_.size() < kMaxTrackedAddresses || uses_.contains(key) ? uses_[key] : overflow_;
}

}  // namespace kerf::host
