// The server's half of one established connection. It has no socket or clock, and never allocates.
//
//   to send:    if (!c.confirmed()) send(c.seal_keep_alive(buffer(), now));
//               send(c.seal_payload(payload, buffer(), now));
//   each tick:  if (c.timed_out(now)) forget it;
//               else if (c.keep_alive_due(now)) send(c.seal_keep_alive(buffer(), now));
//   to end it:  kDisconnectPackets times, send(c.seal_disconnect(buffer()));
#pragma once

#include "protocol/netcode/packet.hpp"

namespace kerf::netcode {

/// A client that has passed the Gate's handshake: all that is needed to make its Connection.
struct Admission {
  Address address;
  ClientId client_id{};
  UserData user_data{};
  Keys keys;  // Packet keys; zeros for a token that was redeemed on a WebSocket.
  Timeout timeout;
  std::uint64_t protocol_id = 0;
};

class Connection {
 public:
  /// Its first keep-alive, which completes the handshake, is due at once.
  /// Throws std::invalid_argument for an invalid slot, since clients ignore such a keep-alive.
  Connection(const Admission& admission, ClientSlot slot, Instant now);
  // A copy would reuse sequence numbers, which are the nonces of the cipher.
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  Connection(Connection&&) = default;
  Connection& operator=(Connection&&) = default;
  ~Connection() = default;

  /// Decrypts a datagram in place. The payload lies within it, at no particular alignment.
  Received open(std::span<std::uint8_t> datagram, Instant now);
  /// Decrypts a datagram into `out`, which can be aligned for FlatBuffers. It costs no more than in place.
  Received open(ByteView datagram, std::span<std::uint8_t, kMaxPayloadBytes> out, Instant now);

  // Each of these three returns the size of the datagram that it wrote to `out`.
  /// Throws std::length_error unless `payload` is 1 to kMaxPayloadBytes bytes.
  std::size_t seal_payload(ByteView payload, DatagramBuffer out, Instant now);
  std::size_t seal_keep_alive(DatagramBuffer out, Instant now);
  std::size_t seal_disconnect(DatagramBuffer out);

  /// Whether a packet has come from the client since the handshake. Until then, it may have missed the
  /// keep-alive that completes the handshake, so one must go before each payload.
  [[nodiscard]] bool confirmed() const { return confirmed_; }
  [[nodiscard]] bool keep_alive_due(Instant now) const { return now >= keep_alive_at_; }
  [[nodiscard]] bool timed_out(Instant now) const { return now >= timeout_.after(last_received_at_); }
  /// The next time at which keep_alive_due() or timed_out() becomes true.
  [[nodiscard]] Instant wake_at() const;

  [[nodiscard]] const Address& address() const { return address_; }
  [[nodiscard]] ClientId client_id() const { return client_id_; }

 private:
  template <typename Destination>
  Received open_to(ByteView datagram, Instant now, Destination destination);
  std::size_t seal(PacketType type, ByteView body, DatagramBuffer out);

  Address address_;
  bool confirmed_ = false;
  Timeout timeout_;
  ClientId client_id_;
  std::uint64_t protocol_id_;
  Keys keys_;
  ClientSlot slot_;
  std::uint64_t sequence_ = 0;
  Instant last_received_at_;
  Instant keep_alive_at_;
  ReplayWindow replay_window_;
};

}  // namespace kerf::netcode
