// netcode's packets: their layout, and the replay window. To seal is to encrypt and authenticate, and to open
// is to check and decrypt. Nothing here allocates.
#pragma once

#include <algorithm>
#include <array>
#include <initializer_list>
#include <variant>

#include "protocol/codec/payload.hpp"
#include "protocol/netcode/drop.hpp"
#include "protocol/netcode/token.hpp"

namespace kerf::netcode {

inline constexpr std::size_t kMaxDatagramBytes = 1 + 8 + kMaxPayloadBytes + kTagBytes;
inline constexpr std::size_t kRequestBytes = 1086;
inline constexpr std::uint32_t kMaxClients = 256;  // The largest max_clients that a keep-alive may carry.
inline constexpr int kDisconnectPackets = 10;      // Sent at once, so that one gets through.
/// The time between handshake packets, and between keep-alives.
inline constexpr Duration kSendPeriod = std::chrono::milliseconds{100};

/// A buffer to write a datagram into. It must hold at least kMaxDatagramBytes.
using DatagramBuffer = std::span<std::uint8_t>;
using Salt = std::array<std::uint8_t, 8>;
using ServerNonce = std::array<std::uint8_t, 8>;
using ChallengeBody = std::array<std::uint8_t, 8 + sizeof(SealedChallenge)>;

enum class PacketType : std::uint8_t {
  kRequest,
  kDenied,
  kChallenge,
  kResponse,
  kKeepAlive,
  kPayload,
  kDisconnect
};

/// What a datagram meant to one end of a connection.
struct Received {
  enum class Kind : std::uint8_t { kDropped, kPayload, kKeepAlive, kDisconnect, kHandshake };

  Kind kind = Kind::kDropped;
  Drop drop = Drop::kMalformed;  // For kDropped.
  ByteView payload;              // For kPayload.

  [[nodiscard]] static Received dropped(Drop why) { return {Kind::kDropped, why, {}}; }
};

/// The client index and the server's number of slots, which each keep-alive carries.
struct ClientSlot {
  std::uint32_t index = 0;
  std::uint32_t max_clients = 1;

  [[nodiscard]] bool valid() const { return index < max_clients && max_clients <= kMaxClients; }
  friend bool operator==(ClientSlot, ClientSlot) = default;
};

struct Request {
  SealedToken token;
  Salt salt{};

  [[nodiscard]] static std::variant<Request, Drop> parse(ByteView datagram);
  std::size_t write(DatagramBuffer out) const;
};

[[nodiscard]] Keys derive_packet_keys(const Keys& token_keys, const Salt& salt, const ServerNonce& nonce);

class ReplayWindow {
 public:
  ReplayWindow() { slots_.fill(kEmpty); }

  [[nodiscard]] bool seen(std::uint64_t sequence) const {
    const std::uint64_t slot = slots_[sequence % kSlots];
    return (highest_ >= kSlots && sequence <= highest_ - kSlots) || (slot != kEmpty && slot >= sequence);
  }
  void record(std::uint64_t sequence) {
    slots_[sequence % kSlots] = sequence;
    highest_ = std::max(highest_, sequence);
  }

 private:
  static constexpr std::size_t kSlots = 256;
  static constexpr std::uint64_t kEmpty = UINT64_MAX;  // The sequence that no packet may have.

  std::uint64_t highest_ = 0;
  std::array<std::uint64_t, kSlots> slots_{};
};

struct PacketHeader {
  PacketType type = PacketType::kPayload;
  std::uint64_t sequence = 0;  // It is the nonce, so it must never repeat under one key.
  ServerNonce server_nonce{};  // Only denied and challenge packets have one.
};

/// Writes any packet but a request, and returns its size. `body` must not overlap `out`.
std::size_t seal_packet(const PacketHeader& header, ByteView body, std::uint64_t protocol_id, const Key& key,
                        DatagramBuffer out);

/// A datagram whose unencrypted header has been read. None of it is authenticated until open() succeeds.
struct SealedPacket {
  PacketHeader header;
  std::uint8_t prefix = 0;
  ByteView sealed_body;  // It points into the datagram, and includes the authentication tag.

  [[nodiscard]] static std::variant<SealedPacket, Drop> parse(ByteView datagram,
                                                              std::initializer_list<PacketType> accepted);

  /// Writes the body to `out`, which must hold body_size() bytes, and either start where `sealed_body` does
  /// or not overlap it. A `window` rejects replayed keep-alive, payload and disconnect packets.
  [[nodiscard]] std::optional<Drop> open(std::uint64_t protocol_id, const Key& key, ReplayWindow* window,
                                         std::uint8_t* out) const;
  /// It is at most kMaxPayloadBytes.
  [[nodiscard]] std::size_t body_size() const { return sealed_body.size() - kTagBytes; }
};

}  // namespace kerf::netcode
