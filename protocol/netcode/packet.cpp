#include "protocol/netcode/packet.hpp"

#include <bit>
#include <stdexcept>

#include <sodium.h>

#include "protocol/netcode/fields.hpp"

namespace kerf::netcode {
namespace {

constexpr std::size_t kMinSealedBytes = 2 + kTagBytes;

bool carries_server_nonce(PacketType type) {
  return type == PacketType::kDenied || type == PacketType::kChallenge;
}

bool body_fits(PacketType type, std::size_t size) {
  switch (type) {
    case PacketType::kChallenge:
    case PacketType::kResponse:
      return size == sizeof(ChallengeBody);
    case PacketType::kKeepAlive:
      return size == sizeof(ClientSlot);
    case PacketType::kPayload:
      return size > 0;
    default:
      return size == 0;
  }
}

struct AssociatedData {
  AssociatedData(const PacketHeader& header, std::uint8_t prefix, std::uint64_t protocol_id)
      : size{carries_server_nonce(header.type) ? bytes.size() : bytes.size() - sizeof(ServerNonce)} {
    FieldWriter{bytes}.put(kVersion, protocol_id, prefix, header.server_nonce);
  }

  std::array<std::uint8_t, kVersion.size() + 8 + 1 + sizeof(ServerNonce)> bytes{};
  std::size_t size;
};

void require_capacity(DatagramBuffer out, std::size_t size) {
  if (out.size() < size) throw std::length_error("the buffer is too small for a netcode packet");
}

}  // namespace

std::variant<Request, Drop> Request::parse(ByteView datagram) {
  if (datagram.size() != kRequestBytes || datagram[0] != raw(PacketType::kRequest)) return Drop::kMalformed;
  FieldReader in{datagram.subspan(1)};
  if (!std::ranges::equal(in.take(kVersion.size()), kVersion)) return Drop::kWrongProtocol;
  Request request;
  SealedToken& token = request.token;
  in.get(token.protocol_id, token.expires_at, token.nonce, token.bytes, request.salt);
  return request;
}

std::size_t Request::write(DatagramBuffer out) const {
  require_capacity(out, kRequestBytes);
  FieldWriter{out}.put(raw(PacketType::kRequest), kVersion, token.protocol_id, token.expires_at, token.nonce,
                       token.bytes, salt);
  return kRequestBytes;
}

Keys derive_packet_keys(const Keys& token_keys, const Salt& salt, const ServerNonce& nonce) {
  std::array<std::uint8_t, crypto_core_hchacha20_INPUTBYTES> input{};
  FieldWriter{input}.put(salt, nonce);
  Keys keys;
  crypto_core_hchacha20(keys.client_to_server.data(), input.data(), token_keys.client_to_server.data(),
                        nullptr);
  crypto_core_hchacha20(keys.server_to_client.data(), input.data(), token_keys.server_to_client.data(),
                        nullptr);
  return keys;
}

std::size_t seal_packet(const PacketHeader& header, ByteView body, std::uint64_t protocol_id, const Key& key,
                        DatagramBuffer out) {
  if (body.size() > kMaxPayloadBytes || !body_fits(header.type, body.size())) {
    throw std::length_error("a netcode packet cannot carry " + std::to_string(body.size()) + " bytes");
  }
  const auto sequence_bytes = static_cast<std::size_t>(std::bit_width(header.sequence | 1U) + 7) / 8;
  const std::size_t nonce_bytes = carries_server_nonce(header.type) ? sizeof(ServerNonce) : 0;
  const std::size_t size = 1 + sequence_bytes + nonce_bytes + body.size() + kTagBytes;
  require_capacity(out, size);

  const auto prefix = static_cast<std::uint8_t>(sequence_bytes << 4U | raw(header.type));
  const auto nonce = nonce_of(header.sequence);
  FieldWriter writer{out};
  writer.put(prefix, ByteView{nonce}.subspan(4, sequence_bytes),
             ByteView{header.server_nonce}.first(nonce_bytes));
  const AssociatedData data{header, prefix, protocol_id};
  std::uint8_t* const sealed = writer.rest().data();
  // An empty body may have no address, which libsodium does not expect.
  crypto_aead_chacha20poly1305_ietf_encrypt(sealed, nullptr, body.empty() ? sealed : body.data(), body.size(),
                                            data.bytes.data(), data.size, nullptr, nonce.data(), key.data());
  return size;
}

std::variant<SealedPacket, Drop> SealedPacket::parse(ByteView datagram,
                                                     std::initializer_list<PacketType> accepted) {
  if (datagram.size() < kMinSealedBytes) return Drop::kMalformed;
  SealedPacket packet;
  PacketHeader& header = packet.header;
  FieldReader in{datagram};
  in.get(packet.prefix);
  header.type = static_cast<PacketType>(packet.prefix & 0x0fU);
  const std::size_t sequence_bytes = packet.prefix >> 4U;
  if (header.type > PacketType::kDisconnect || sequence_bytes < 1 || sequence_bytes > 8)
    return Drop::kMalformed;
  if (std::ranges::find(accepted, header.type) == accepted.end()) return Drop::kUnexpectedType;

  const std::size_t nonce_bytes = carries_server_nonce(header.type) ? sizeof(ServerNonce) : 0;
  if (in.rest().size() < sequence_bytes + nonce_bytes + kTagBytes) return Drop::kMalformed;
  header.sequence = in.take_integer(sequence_bytes);
  if (nonce_bytes > 0) in.get(header.server_nonce);
  packet.sealed_body = in.rest();
  if (header.sequence == UINT64_MAX || packet.body_size() > kMaxPayloadBytes) return Drop::kMalformed;
  return packet;
}

std::optional<Drop> SealedPacket::open(std::uint64_t protocol_id, const Key& key, ReplayWindow* window,
                                       std::uint8_t* out) const {
  const bool guarded = window != nullptr && header.type >= PacketType::kKeepAlive;
  if (guarded && window->seen(header.sequence)) return Drop::kReplayed;
  const AssociatedData data{header, prefix, protocol_id};
  if (crypto_aead_chacha20poly1305_ietf_decrypt(out, nullptr, nullptr, sealed_body.data(), sealed_body.size(),
                                                data.bytes.data(), data.size,
                                                nonce_of(header.sequence).data(), key.data()) != 0) {
    return Drop::kForged;
  }
  if (guarded) window->record(header.sequence);
  if (!body_fits(header.type, body_size())) return Drop::kMalformed;
  return std::nullopt;
}

}  // namespace kerf::netcode
