// Notices when tokens lead nowhere: they name an address that their holders cannot reach, or the UDP port is
// closed. Neither shows as an error anywhere else on the server.
#pragma once

#include <string>
#include <vector>

#include "protocol/netcode/address.hpp"
#include "server/base/log.hpp"

namespace kerf::host {

struct ServerAddresses {
  Address listen;
  std::optional<Address> public_address;
  std::vector<Address> interfaces;  // This machine's addresses, if they are known.
  bool open_join = true;
};

/// What is wrong with the server's addresses, as far as that can be told before any client has come.
[[nodiscard]] std::optional<LogLine> address_warning(const ServerAddresses& server);

class ReachabilityMonitor {
 public:
  /// A client dials at once, and a backend needs a moment to hand a token on.
  static constexpr std::chrono::seconds kTimeToDial{10};
  static constexpr std::chrono::minutes kRepeatPeriod{5};

  /// `client` is empty if the token went to a backend.
  void note_token(const Address& named, const std::optional<Address>& client, Instant now);
  /// Call it every second or so. `connections` were opened with tokens, by either way, since the start.
  [[nodiscard]] std::vector<std::string> take_warnings(std::uint64_t connections, bool any_handshake,
                                                       Instant now);

  [[nodiscard]] std::uint64_t tokens() const { return tokens_; }
  /// Whether tokens go unused, and no UDP handshake has ever arrived.
  [[nodiscard]] bool udp_is_silent() const { return silent_; }

 private:
  std::vector<std::string> warnings_;
  Address last_named_;
  std::uint64_t tokens_ = 0;
  std::uint64_t old_tokens_ = 0;     // Those that have had their time to dial.
  std::uint64_t ageing_tokens_ = 0;  // What that will be at aged_at_.
  Instant aged_at_;
  Instant quiet_about_address_until_;
  Instant quiet_about_silence_until_;
  bool silent_ = false;
};

}  // namespace kerf::host
