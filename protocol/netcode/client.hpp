// A netcode client with no socket or clock.
//
//   for each datagram:            client.receive(datagram, from, now);
//   then, and again by wake_at(): while (const auto size = client.poll(buffer, now)) send to client.server();
#pragma once

#include "protocol/netcode/packet.hpp"
#include "protocol/netcode/random.hpp"

namespace kerf::netcode {

/// With the standard's numbers. Those up to kDisconnected are final.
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

/// A few plain words, such as "the server is full".
[[nodiscard]] std::string_view describe(ClientState state);

/// One token, one connection: a retry takes a new token, a new client and a new socket.
class Client {
 public:
  /// Starts dialling the token's first address, or ends in kInvalidToken.
  Client(ByteView connect_token, Instant now, RandomSource random = system_random());
  // A copy would use each sequence a second time.
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;
  Client(Client&&) = default;
  Client& operator=(Client&&) = default;
  ~Client() = default;

  /// A payload is aligned for FlatBuffers, and valid until the next call.
  Received receive(ByteView datagram, const Address& from, Instant now);
  /// Applies the timeouts, writes the next datagram that is due, and gives its size; 0 if none is.
  std::size_t poll(DatagramBuffer out, Instant now);
  /// Gives the size of the datagram; 0 unless connected.
  /// Throws std::length_error unless `payload` is 1 to kMaxPayloadBytes bytes.
  std::size_t seal_payload(ByteView payload, DatagramBuffer out, Instant now);
  /// Leaves. poll() then gives the disconnect packets.
  void disconnect();

  [[nodiscard]] ClientState state() const { return state_; }
  [[nodiscard]] bool connected() const { return state_ == ClientState::kConnected; }
  [[nodiscard]] bool ended() const { return state_ <= ClientState::kDisconnected; }
  /// The address being dialled. While connecting, receive() and poll() may move on to the token's next one.
  [[nodiscard]] const Address& server() const { return server_; }
  [[nodiscard]] ClientSlot slot() const { return slot_; }  // Once connected.
  /// When poll() next has work; Instant::max() for never.
  [[nodiscard]] Instant wake_at() const;

 private:
  void dial_next_or_end(ClientState failure, Instant now);
  void enter(ClientState state, Instant now);
  void apply_timeouts(Instant now);
  [[nodiscard]] std::variant<SealedPacket, Drop> parse(ByteView datagram) const;
  Received take(const SealedPacket& packet, Instant now);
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
  Instant heard_at_;
  Instant send_at_;
  ReplayWindow window_;
  alignas(16) std::array<std::uint8_t, kMaxPayloadBytes> body_{};
};

}  // namespace kerf::netcode
