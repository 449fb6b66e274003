#include "server/host/front/reachability.hpp"

#include <algorithm>
#include <utility>

namespace kerf::host {
namespace {

// From where an address can be reached, from the narrowest to the widest.
enum class Reach : std::uint8_t { kMachine, kNetwork, kInternet };

Reach reach_of(const Address& address) {
  if (address.is_loopback() || address.is_unspecified()) return Reach::kMachine;
  return address.is_private() ? Reach::kNetwork : Reach::kInternet;
}

std::string tokens_name(const Address& address) {
  return "tokens name " + address.to_string() +
         (reach_of(address) == Reach::kMachine
              ? ", which only this machine or container can reach"
              : ", a private address, which players outside this network cannot reach");
}

constexpr const char* kRemedy = "; give --public-address the address and UDP port that players can reach";

std::optional<LogLine> address_warning_interfaces(const ServerAddresses& server) {
  if (!server.open_join) {
    return LogLine{LogLevel::kWarning,
                   std::string{"tokens name the address that the backend dials, which players may be unable "
                               "to reach"} +
                       kRemedy};
  }
  if (server.interfaces.empty()) return std::nullopt;
  Address widest = Address::loopback();
  for (const Address& own : server.interfaces) {
    if ((own.is_v4() || !server.listen.is_v4()) && reach_of(own) > reach_of(widest)) widest = own;
  }
  if (reach_of(widest) == Reach::kInternet) return std::nullopt;
  return LogLine{LogLevel::kWarning, tokens_name(widest.with_port(server.listen.port())) +
                                         " (right on a LAN, wrong behind NAT or in a container)" + kRemedy};
}

}  // namespace

std::optional<LogLine> address_warning(const ServerAddresses& server) {
  const Address named = server.public_address.value_or(server.listen);
  if (named.is_unspecified()) return address_warning_interfaces(server);
  if (server.listen.is_loopback() && !server.public_address) {
    return LogLine{LogLevel::kInfo,
                   tokens_name(named) + "; for other players, see --listen and --public-address"};
  }
  if (reach_of(named) != Reach::kInternet) return LogLine{LogLevel::kWarning, tokens_name(named) + kRemedy};
  if (!server.listen.is_loopback()) return std::nullopt;
  return LogLine{LogLevel::kWarning, "tokens name " + named.to_string() +
                                         ", but the server listens on loopback, which players cannot reach; "
                                         "give --listen 0.0.0.0:" +
                                         std::to_string(server.listen.port())};
}

void ReachabilityMonitor::note_token(const Address& named, const std::optional<Address>& client,
                                     Instant now) {
  ++tokens_;
  last_named_ = named;
  if (!client || reach_of(*client) <= reach_of(named) || now < quiet_about_address_until_) return;
  quiet_about_address_until_ = now + kRepeatPeriod;
  warnings_.push_back("a player joined from " + client->ip_string() + ", but " + tokens_name(named) +
                      kRemedy);
}

std::vector<std::string> ReachabilityMonitor::take_warnings(std::uint64_t connections, bool any_handshake,
                                                            Instant now) {
  if (now >= aged_at_) {
    old_tokens_ = std::exchange(ageing_tokens_, tokens_);
    if (ageing_tokens_ > old_tokens_) aged_at_ = now + kTimeToDial;
  }
  // Where all play by WebSocket, a few still close the page between the join and the connection.
  const std::uint64_t unused = old_tokens_ - std::min(old_tokens_, connections);
  silent_ = !any_handshake && unused * 10 > old_tokens_;
  if (silent_ && now >= quiet_about_silence_until_) {
    quiet_about_silence_until_ = now + kRepeatPeriod;
    warnings_.push_back(std::to_string(unused) +
                        " token(s) went unused, and no UDP handshake has ever arrived; "
                        "check that players can reach " +
                        last_named_.to_string() +
                        " by UDP: a firewall or a container's published port may pass only TCP");
  }
  return std::exchange(warnings_, {});
}

}  // namespace kerf::host
