#include "protocol/netcode/connection.hpp"

#include <stdexcept>

#include "protocol/netcode/fields.hpp"

namespace kerf::netcode {

Connection::Connection(const Admission& admission, ClientSlot slot, Instant now)
    : address_{admission.address},
      timeout_{admission.timeout},
      client_id_{admission.client_id},
      protocol_id_{admission.protocol_id},
      keys_{admission.keys},
      slot_{slot},
      last_received_at_{now},
      keep_alive_at_{now} {
  if (!slot.valid()) throw std::invalid_argument("a client's index must be under a maximum of 256 or less");
}

template <typename Destination>
Received Connection::open_to(ByteView datagram, Instant now, Destination destination) {
  using enum PacketType;
  if (datagram.size() == kRequestBytes && datagram[0] == raw(kRequest)) {
    return Received::dropped(Drop::kAlreadyConnected);
  }
  const auto parsed = SealedPacket::parse(datagram, {kPayload, kKeepAlive, kDisconnect, kResponse});
  if (const auto* drop = std::get_if<Drop>(&parsed)) return Received::dropped(*drop);
  const auto& packet = std::get<SealedPacket>(parsed);
  if (packet.header.type == kResponse) return Received::dropped(Drop::kAlreadyConnected);

  std::uint8_t* const body = destination(packet);
  if (const auto drop = packet.open(protocol_id_, keys_.client_to_server, &replay_window_, body)) {
    return Received::dropped(*drop);
  }
  if (packet.header.type == kDisconnect) return {.kind = Received::Kind::kDisconnect};
  confirmed_ = true;
  last_received_at_ = now;
  if (packet.header.type == kKeepAlive) return {.kind = Received::Kind::kKeepAlive};
  return {.kind = Received::Kind::kPayload, .payload = {body, packet.body_size()}};
}

Received Connection::open(std::span<std::uint8_t> datagram, Instant now) {
  return open_to(datagram, now,
                 [&](const SealedPacket& packet) { return datagram.last(packet.sealed_body.size()).data(); });
}

Received Connection::open(ByteView datagram, std::span<std::uint8_t, kMaxPayloadBytes> out, Instant now) {
  return open_to(datagram, now, [&](const SealedPacket&) { return out.data(); });
}

std::size_t Connection::seal_payload(ByteView payload, DatagramBuffer out, Instant now) {
  keep_alive_at_ = now + kSendPeriod;
  return seal(PacketType::kPayload, payload, out);
}

std::size_t Connection::seal_keep_alive(DatagramBuffer out, Instant now) {
  keep_alive_at_ = now + kSendPeriod;
  std::array<std::uint8_t, sizeof(ClientSlot)> body{};
  FieldWriter{body}.put(slot_.index, slot_.max_clients);
  return seal(PacketType::kKeepAlive, body, out);
}

std::size_t Connection::seal_disconnect(DatagramBuffer out) { return seal(PacketType::kDisconnect, {}, out); }

Instant Connection::wake_at() const { return std::min(keep_alive_at_, timeout_.after(last_received_at_)); }

std::size_t Connection::seal(PacketType type, ByteView body, DatagramBuffer out) {
  return seal_packet({type, sequence_++}, body, protocol_id_, keys_.server_to_client, out);
}

}  // namespace kerf::netcode
