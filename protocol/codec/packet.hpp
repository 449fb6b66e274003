// The envelope: what one UDP payload or one WebSocket frame holds.
#pragma once

#include <optional>
#include <span>

#include "protocol/codec/payload.hpp"
#include "protocol/messages.hpp"

namespace kerf {

inline constexpr std::size_t kEnvelopeBytes = 84;  // The most that a packet takes beside its vectors' items.
inline constexpr std::size_t kPacketCapacity = kMaxSentPayloadBytes - kEnvelopeBytes;
inline constexpr std::size_t kPlainPoseBytes = 16;
inline constexpr std::size_t kMaxGoodbyeBytes = 1000;  // A longer message is cut short, to fit one packet.

struct BodyPose {
  FragmentId id{};
  WirePose pose;

  friend bool operator==(const BodyPose&, const BodyPose&) = default;
};

/// One packet's poses, in any encoding. It borrows them.
struct PoseBlock {
  Epoch epoch{};
  std::uint16_t check = 0;
  ByteView packed;
  std::span<const BodyPose> plain;
  FragmentId from{};  // The plain poses cover every id from here to `to`, which is kNone without them.
  FragmentId to{};
  ByteView dense;
  // It came in a dense packet. That has only the low bits of the epoch and the check, and later dense blocks
  // may build on its poses.
  bool is_brief = false;

  [[nodiscard]] bool is_of(Epoch current) const {
    return epoch == (is_brief ? Epoch{static_cast<std::uint8_t>(raw(current) % 16)} : current);
  }
  [[nodiscard]] bool passes_check(std::uint32_t sum) const {
    return check == (sum & (is_brief ? 0xffU : 0xffffU));
  }

  [[nodiscard]] bool empty() const { return packed.empty() && dense.empty() && to == FragmentId::kNone; }
  [[nodiscard]] std::size_t bytes() const {
    return packed.size() + dense.size() + plain.size() * kPlainPoseBytes;
  }
};

struct Packet {
  std::uint16_t sequence = 0;
  std::uint16_t ack = 0;
  std::uint32_t ack_bits = 0;
  std::uint8_t ack_delay_ms = 0;
  Tick tick = 0;
  std::uint32_t stream_at = 0;
  ByteView stream;
  PoseBlock poses;
  std::optional<Goodbye> goodbye;
};

/// The bytes last until this thread writes its next packet.
[[nodiscard]] ByteView write_packet(const Packet& packet);

/// Empty for anything but a valid packet. What it borrows lasts until this thread reads its next packet.
[[nodiscard]] std::optional<Packet> read_packet(ByteView payload);

}  // namespace kerf
