#include "protocol/codec/dense_packet.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "protocol/codec/byte_io.hpp"
#include "protocol/system/thread_scratch.hpp"

namespace kerf {
namespace {

constexpr std::uint8_t kHasStream = 1;
constexpr std::uint8_t kHasDensePoses = 2;
constexpr std::uint8_t kHasPackedPoses = 4;
constexpr std::uint8_t kHasAckBits = 8;  // Otherwise all are set.
constexpr unsigned kEpochShift = 4;

// All of a DensePacket before its vector's length: the table's offset; its vtable, which ends in the table's
// first field; and the vector's offset. FlatBuffers' builder would take up to 7 bytes more.
constexpr std::array<std::uint8_t, 16> kEnvelope{8, 0, 0, 0, 6, 0, 8, 0, 4, 0, 0, 0, 4, 0, 0, 0};
constexpr std::size_t kDataAt = kEnvelope.size() + sizeof(std::uint32_t);

class FixedWriter {
 public:
  explicit FixedWriter(std::uint8_t* at) : at_{at} {}

  template <typename Value>
  void put(Value value) {
    std::memcpy(at_, &value, sizeof value);
    at_ += sizeof value;
  }
  void varint(std::size_t value) {
    for (; value >= 0x80; value >>= 7U) put(static_cast<std::uint8_t>(value | 0x80U));
    put(static_cast<std::uint8_t>(value));
  }
  void bytes(ByteView bytes) { at_ = std::copy_n(bytes.data(), bytes.size(), at_); }
  [[nodiscard]] std::uint8_t* at() const { return at_; }

 private:
  std::uint8_t* at_;
};

template <typename Value>
Value take_fixed(ByteReader& in) {
  Value value{};
  std::memcpy(&value, in.bytes(sizeof value).data(), sizeof value);
  return value;
}

Packet read_dense_packet(ByteView payload) {
  ByteReader rest{payload.subspan(kEnvelope.size())};
  ByteReader in{rest.bytes(take_fixed<std::uint32_t>(rest))};
  const std::uint8_t flags = in.byte();
  Packet packet{.sequence = take_fixed<std::uint16_t>(in), .ack = take_fixed<std::uint16_t>(in)};
  packet.ack_bits = (flags & kHasAckBits) != 0 ? take_fixed<std::uint32_t>(in) : ~0U;
  packet.ack_delay_ms = in.byte();
  packet.tick = in.varint();
  if ((flags & kHasStream) != 0) {
    packet.stream_at = in.varint();
    packet.stream = in.bytes(in.count());
  }
  if ((flags & (kHasDensePoses | kHasPackedPoses)) != 0) {
    packet.poses = {.epoch = Epoch{static_cast<std::uint8_t>(flags >> kEpochShift)},
                    .check = in.byte(),
                    .is_brief = true};
    ((flags & kHasDensePoses) != 0 ? packet.poses.dense : packet.poses.packed) = in.bytes(in.left());
  }
  return packet;
}

}  // namespace

ByteView write_dense_packet(const Packet& packet) {
  const PoseBlock& poses = packet.poses;
  auto& buffer = os::thread_scratch<Bytes, struct DensePacketBytes>();
  buffer.resize(std::max(buffer.size(), kEnvelopeBytes + packet.stream.size() + poses.bytes()));
  FixedWriter out{buffer.data() + kDataAt};
  out.put(static_cast<std::uint8_t>(
      (packet.stream.empty() ? 0 : kHasStream) | (poses.dense.empty() ? 0 : kHasDensePoses) |
      (poses.packed.empty() ? 0 : kHasPackedPoses) | (packet.ack_bits == ~0U ? 0 : kHasAckBits) |
      raw(poses.epoch) << kEpochShift));
  out.put(packet.sequence);
  out.put(packet.ack);
  if (packet.ack_bits != ~0U) out.put(packet.ack_bits);
  out.put(packet.ack_delay_ms);
  out.varint(packet.tick);
  if (!packet.stream.empty()) {
    out.varint(packet.stream_at);
    out.varint(packet.stream.size());
    out.bytes(packet.stream);
  }
  if (!poses.empty()) {
    out.put(static_cast<std::uint8_t>(poses.check));
    out.bytes(poses.dense.empty() ? poses.packed : poses.dense);
  }

  FixedWriter start{buffer.data()};
  start.put(kEnvelope);
  start.put(static_cast<std::uint32_t>(out.at() - buffer.data() - kDataAt));
  return {buffer.data(), out.at()};
}

std::optional<Packet> read_server_packet(ByteView payload) {
  if (payload.size() < kDataAt || !std::ranges::equal(payload.first(kEnvelope.size()), kEnvelope))
    return read_packet(payload);
  try {
    return read_dense_packet(payload);
  } catch (const Malformed&) {
    return std::nullopt;
  }
}

}  // namespace kerf
