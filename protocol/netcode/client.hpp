// A netcode client with no socket or clock.
//
//   for each datagram:            client.receive(datagram, from, now);
//   then, and again by wake_at(): while (const auto size = client.poll(buffer, now)) send to client.server();
#pragma once

#include "protocol/netcode/packet.hpp"
#include "protocol/netcode/random.hpp"

namespace kerf::netcode {

/// The values are the netcode standard's. A client never leaves kDisconnected or a state below it.
enum class ClientState : std::int8_t {
  kTokenExpired = -6,
  kInvalidToken = -5,
  kConnectionTimedOut = -4,
  kResponseTimedOut = -3,
  kRequestTimedOut = -2,
  kDenied = -1,
  kDisconnected = 0,
  kSendingRequest = 1,
  kSendingResponse = 2,
  kConnected = 3,
};

/// A short description for users, such as "the server is full".
[[nodiscard]] std::string_view describe(ClientState state);

/// A token opens one connection, so a retry needs a new token, a new client and a new socket.
class Client {
 public:
  /// Starts connecting to the token's first address, or ends in kInvalidToken.
  Client(ByteView connect_token, Instant now, RandomSource random = system_random());
  // A copy would reuse sequence numbers, which are the nonces of the cipher.
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;
  Client(Client&&) = default;
  Client& operator=(Client&&) = default;
  ~Client() = default;

  /// Decrypts a datagram. Its payload is aligned for FlatBuffers, and valid until the next call.
  Received receive(ByteView datagram, const Address& from, Instant now);
  /// Applies the timeouts, writes the next datagram that is due, and returns its size, or 0 if none is due.
  std::size_t poll(DatagramBuffer out, Instant now);
  /// Writes an encrypted datagram and returns its size, or 0 unless connected.
  /// Throws std::length_error unless `payload` is 1 to kMaxPayloadBytes bytes.
  std::size_t seal_payload(ByteView payload, DatagramBuffer out, Instant now);
  /// Ends the connection. The next calls of poll() write the disconnect packets.
  void disconnect();

  [[nodiscard]] ClientState state() const { return state_; }
  [[nodiscard]] bool connected() const { return state_ == ClientState::kConnected; }
  [[nodiscard]] bool ended() const { return state_ <= ClientState::kDisconnected; }
  /// The server's address. While connecting, receive() and poll() may move on to the token's next one.
  [[nodiscard]] const Address& server() const { return server_; }
  [[nodiscard]] ClientSlot slot() const { return slot_; }  // Valid once connected.
  /// When poll() must next be called, or Instant::max() if it has nothing more to do.
  [[nodiscard]] Instant wake_at() const;

 private:
  void connect_to_next_server(ClientState failure, Instant now);
  void enter(ClientState state, Instant now);
  void apply_timeouts(Instant now);
  [[nodiscard]] std::variant<SealedPacket, Drop> parse(ByteView datagram) const;
  Received handle_packet(const SealedPacket& packet, Instant now);
  std::size_t seal(PacketType type, ByteView body, DatagramBuffer out);

  RandomSource random_;
  Terms terms_;
  Request request_;
  ClientState state_ = ClientState::kInvalidToken;
  std::size_t servers_tried_ = 0;
  Address server_;
  ServerNonce server_nonce_{};
  Keys keys_;
  ChallengeBody challenge_{};
  ClientSlot slot_;
  std::uint64_t sequence_ = 0;
  int disconnects_to_send_ = 0;
  Instant token_expires_at_;
  Instant last_received_at_;
  Instant next_send_at_;
  ReplayWindow replay_window_;
  alignas(16) std::array<std::uint8_t, kMaxPayloadBytes> body_{};
};

}  // namespace kerf::netcode
