// The server's half of the handshake: it makes connect tokens, and admits one client for each.
// It has no socket or clock, and belongs to one thread.
#pragma once

#include <memory>

#include "protocol/netcode/connection.hpp"
#include "protocol/netcode/random.hpp"

namespace kerf::netcode {

/// This never changes, because versions are agreed inside the connection.
inline constexpr std::uint64_t kKerfProtocolId = 0x6b65726600000001;

struct GateConfig {
  std::uint64_t protocol_id = kKerfProtocolId;
  std::chrono::seconds token_lifetime{30};  // Limits the handshake, not the connection.
  Timeout timeout{10};
  std::size_t max_connections = 65536;  // Clients admitted and not yet released. More are denied.
  std::size_t max_handshakes = 16384;   // Challenges not yet answered; about 250 bytes each.
  std::size_t max_history = 131072;     // Tokens presented and not yet expired; about 120 bytes each.
};

/// The outcome of one datagram or token. All three fields are empty when a client abandons its handshake.
struct Verdict {
  /// A datagram to send back, unless empty. It is smaller than the request, and valid until the next call.
  ByteView answer;
  /// The caller makes a Connection from it, and calls Gate::release() when that ends.
  std::optional<Admission> admission;
  /// Why it was rejected. With kServerFull, `answer` may hold a denial packet.
  std::optional<Drop> drop;
};

class Gate {
 public:
  /// The private key is made here, so no token of an earlier run is valid. Tokens are dated from `unix_now`
  /// and the time since `now`: a wall clock that is set back cannot revive one. Throws std::invalid_argument
  /// for a timeout of zero or a lifetime under a second.
  Gate(const GateConfig& config, Instant now, UnixSeconds unix_now, RandomSource random = system_random());
  Gate(Gate&&) noexcept;
  Gate& operator=(Gate&&) noexcept;
  ~Gate();

  /// The addresses under which clients reach this server. A token that names none of them is refused.
  void set_public_addresses(std::vector<Address> addresses);
  [[nodiscard]] const std::vector<Address>& public_addresses() const;

  /// Makes a connect token with a new client id, naming `servers` or else all public addresses.
  /// Throws std::invalid_argument if those are not 1 to 32, or none of them is public.
  [[nodiscard]] ConnectToken mint(const UserData& user_data, Instant now,
                                  std::span<const Address> servers = {});

  /// Handles a datagram from an address that has no connection.
  [[nodiscard]] Verdict receive(ByteView datagram, const Address& from, Instant now);
  /// Handles a whole connect token, as a WebSocket client sends it. The verdict never has an answer.
  [[nodiscard]] Verdict redeem(ByteView connect_token, const Address& from, Instant now);
  /// Call this when an admitted client's connection has ended, or could not be made.
  void release(ClientId client_id);

  /// Forgets expired handshakes and tokens, in time proportional to their number.
  /// receive() and redeem() do so too; call it only to keep an idle gate's counts true.
  void expire(Instant now);

  [[nodiscard]] std::size_t connections() const;
  [[nodiscard]] std::size_t handshakes() const;
  [[nodiscard]] std::size_t history_size() const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace kerf::netcode
