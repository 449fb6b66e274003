// The server's half of the handshake: mints tokens, and turns them into admissions, each once.
// It has no socket or clock, and belongs to one thread.
#pragma once

#include <memory>

#include "protocol/netcode/connection.hpp"
#include "protocol/netcode/random.hpp"

namespace kerf::netcode {

/// Never changes: versions are agreed inside the connection.
inline constexpr std::uint64_t kKerfProtocolId = 0x6b65726600000001;

struct GateConfig {
  std::uint64_t protocol_id = kKerfProtocolId;
  std::chrono::seconds token_lifetime{30};  // Limits the handshake, not the connection.
  Timeout timeout{10};
  std::size_t max_connections = 65536;  // Admitted and not yet released. More are denied.
  std::size_t max_handshakes = 16384;   // Challenged and not yet answered; about 250 bytes each.
  std::size_t max_history = 131072;     // Tokens shown and not yet expired; about 120 bytes each.
};

/// What came of one datagram or token. With none of the three, a client gave up its handshake.
struct Verdict {
  ByteView
      answer;  // To send back, unless empty; smaller than what it answers, and valid until the next call.
  std::optional<Admission> admission;  // Make a Connection of it; release() its client id when that ends.
  std::optional<Drop> drop;            // kServerFull may come with an answer, the denial.
};

class Gate {
 public:
  /// The private key is drawn here, so no token of an earlier run opens. Tokens are dated from `unix_now` and
  /// the time since `now`: a wall clock that is set back cannot revive one.
  /// Throws std::invalid_argument for a timeout of zero or a lifetime under a second.
  Gate(const GateConfig& config, Instant now, UnixSeconds unix_now, RandomSource random = system_random());
  Gate(Gate&&) noexcept;
  Gate& operator=(Gate&&) noexcept;
  ~Gate();

  /// The addresses under which clients reach this server. A token that names none of them is refused.
  void set_public_addresses(std::vector<Address> addresses);
  [[nodiscard]] const std::vector<Address>& public_addresses() const;

  /// A connect token with a fresh client id, naming `servers` or else all public addresses.
  /// Throws std::invalid_argument if those are not 1 to 32, or none of them is public.
  [[nodiscard]] ConnectToken mint(const UserData& user_data, Instant now,
                                  std::span<const Address> servers = {});

  /// Takes a datagram from an address that has no connection.
  [[nodiscard]] Verdict receive(ByteView datagram, const Address& from, Instant now);
  /// Takes a whole connect token, as a WebSocket shows it. It gives an admission or a drop, and no answer.
  [[nodiscard]] Verdict redeem(ByteView connect_token, const Address& from, Instant now);
  /// An admitted client's connection has ended, or was never made.
  void release(ClientId client_id);

  /// Forgets lapsed handshakes and expired tokens, in time proportional to their number.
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
