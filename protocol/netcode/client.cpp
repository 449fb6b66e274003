#include "protocol/netcode/client.hpp"

#include "protocol/netcode/fields.hpp"

namespace kerf::netcode {

std::string_view describe(ClientState state) {
  switch (state) {
    case ClientState::kTokenExpired:
      return "the token expired while connecting";
    case ClientState::kInvalidToken:
      return "the token is not a netcode 1.03 connect token";
    case ClientState::kConnectionTimedOut:
      return "the server went silent";
    case ClientState::kResponseTimedOut:
      return "the server went silent during the handshake";
    case ClientState::kRequestTimedOut:
      return "no UDP answer came from the address in the token";
    case ClientState::kDenied:
      return "the server is full";
    case ClientState::kDisconnected:
      return "disconnected";
    case ClientState::kSendingRequest:
    case ClientState::kSendingResponse:
      return "connecting";
    case ClientState::kConnected:
      break;
  }
  return "connected";
}

Client::Client(ByteView connect_token, Instant now, RandomSource random) : random_{std::move(random)} {
  start_crypto();
  auto token = ConnectToken::parse(connect_token);
  if (!token) return;
  terms_ = std::move(token->terms);
  request_.token = token->sealed;
  // The lifetime is capped, so that no token overflows the clock.
  const auto lifetime = std::min<UnixSeconds>(token->sealed.expires_at - token->created_at, INT32_MAX);
  token_expires_at_ = now + std::chrono::seconds{lifetime};
  connect_to_next_server(ClientState::kInvalidToken, now);
}

Received Client::receive(ByteView datagram, const Address& from, Instant now) {
  if (ended() || from != server_) return Received::dropped(Drop::kUnknownSender);
  const auto parsed = parse(datagram);
  if (const auto* drop = std::get_if<Drop>(&parsed)) return Received::dropped(*drop);
  const auto& packet = std::get<SealedPacket>(parsed);

  if (state_ == ClientState::kSendingRequest) {  // The nonce and keys are unused until a challenge decrypts.
    server_nonce_ = packet.header.server_nonce;
    keys_ = derive_packet_keys(terms_.keys, request_.salt, server_nonce_);
  } else if (packet.header.type == PacketType::kDenied && packet.header.server_nonce != server_nonce_) {
    return Received::dropped(Drop::kUnexpectedType);
  }
  if (const auto drop =
          packet.open(request_.token.protocol_id, keys_.server_to_client, &replay_window_, body_.data())) {
    return Received::dropped(*drop);
  }
  return handle_packet(packet, now);
}

std::variant<SealedPacket, Drop> Client::parse(ByteView datagram) const {
  using enum PacketType;
  if (state_ == ClientState::kSendingRequest) return SealedPacket::parse(datagram, {kChallenge, kDenied});
  if (state_ == ClientState::kSendingResponse) return SealedPacket::parse(datagram, {kKeepAlive, kDenied});
  return SealedPacket::parse(datagram, {kPayload, kKeepAlive, kDisconnect});
}

Received Client::handle_packet(const SealedPacket& packet, Instant now) {
  switch (packet.header.type) {
    case PacketType::kDenied:
      connect_to_next_server(ClientState::kDenied, now);
      return {.kind = Received::Kind::kHandshake};
    case PacketType::kChallenge:
      FieldReader{body_}.get(challenge_);
      enter(ClientState::kSendingResponse, now);
      return {.kind = Received::Kind::kHandshake};
    case PacketType::kKeepAlive: {
      ClientSlot slot;
      FieldReader{body_}.get(slot.index, slot.max_clients);
      if (!slot.valid()) return Received::dropped(Drop::kMalformed);
      if (!connected()) {
        slot_ = slot;
        enter(ClientState::kConnected, now);
      }
      last_received_at_ = now;
      return {.kind = Received::Kind::kKeepAlive};
    }
    case PacketType::kPayload:
      last_received_at_ = now;
      return {.kind = Received::Kind::kPayload, .payload = ByteView{body_}.first(packet.body_size())};
    default:
      state_ = ClientState::kDisconnected;
      return {.kind = Received::Kind::kDisconnect};
  }
}

std::size_t Client::poll(DatagramBuffer out, Instant now) {
  if (disconnects_to_send_ > 0) {
    --disconnects_to_send_;
    return seal(PacketType::kDisconnect, {}, out);
  }
  apply_timeouts(now);
  if (ended() || now < next_send_at_) return 0;
  next_send_at_ = now + kSendPeriod;
  if (state_ == ClientState::kSendingRequest) return request_.write(out);
  if (state_ == ClientState::kSendingResponse) return seal(PacketType::kResponse, challenge_, out);
  return seal(PacketType::kKeepAlive, std::array<std::uint8_t, sizeof(ClientSlot)>{}, out);
}

std::size_t Client::seal_payload(ByteView payload, DatagramBuffer out, Instant now) {
  if (!connected()) return 0;
  next_send_at_ = now + kSendPeriod;
  return seal(PacketType::kPayload, payload, out);
}

void Client::disconnect() {
  if (ended()) return;
  if (state_ != ClientState::kSendingRequest) disconnects_to_send_ = kDisconnectPackets;
  state_ = ClientState::kDisconnected;
}

Instant Client::wake_at() const {
  if (disconnects_to_send_ > 0) return last_received_at_;  // Any past time means at once.
  if (ended()) return Instant::max();
  return std::min({next_send_at_, terms_.timeout.after(last_received_at_),
                   connected() ? Instant::max() : token_expires_at_});
}

void Client::apply_timeouts(Instant now) {
  if (ended()) return;
  if (!connected() && now >= token_expires_at_) {
    state_ = ClientState::kTokenExpired;
    return;
  }
  if (now < terms_.timeout.after(last_received_at_)) return;
  if (connected()) {
    state_ = ClientState::kConnectionTimedOut;
  } else {
    const bool unanswered = state_ == ClientState::kSendingRequest;
    connect_to_next_server(unanswered ? ClientState::kRequestTimedOut : ClientState::kResponseTimedOut, now);
  }
}

void Client::connect_to_next_server(ClientState failure, Instant now) {
  if (servers_tried_ == terms_.servers.size()) {
    state_ = failure;
    return;
  }
  server_ = terms_.servers[servers_tried_++];
  random_(request_.salt);
  replay_window_ = {};
  enter(ClientState::kSendingRequest, now);
}

void Client::enter(ClientState state, Instant now) {
  state_ = state;
  last_received_at_ = now;
  next_send_at_ = now;
}

std::size_t Client::seal(PacketType type, ByteView body, DatagramBuffer out) {
  return seal_packet({type, sequence_++}, body, request_.token.protocol_id, keys_.client_to_server, out);
}

}  // namespace kerf::netcode
