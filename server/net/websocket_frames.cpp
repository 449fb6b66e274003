#include "server/net/websocket_frames.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include <boost/beast/websocket/detail/utf8_checker.hpp>

namespace kerf::net {
namespace {

using EventKind = FrameReader::Event::Kind;

constexpr std::uint8_t kFinalBit = 0x80;
constexpr std::uint8_t kMaskBit = 0x80;
constexpr std::size_t kMaskBytes = 4;
constexpr std::size_t kMaxShortLength = 125;  // Also the most that a control frame holds.
constexpr std::uint8_t kTwoByteLength = 126;
constexpr std::uint8_t kEightByteLength = 127;

void put_big_endian(Bytes& out, std::uint64_t value, unsigned bytes) {
  while (bytes-- > 0) out.push_back(static_cast<std::uint8_t>(value >> (8 * bytes)));
}

std::uint64_t big_endian(ByteView bytes) {
  std::uint64_t value = 0;
  for (const std::uint8_t byte : bytes) value = value << 8U | byte;
  return value;
}

// Beast does arithmetic on the address, which an empty text may lack.
bool is_utf8(ByteView text) {
  return text.empty() ||
         boost::beast::websocket::detail::check_utf8(reinterpret_cast<const char*>(text.data()), text.size());
}

bool is_control(Opcode opcode) { return opcode >= Opcode::kClose; }

bool may_be_sent(std::uint64_t code) {
  return (code >= 1000 && code <= 1003) || (code >= 1007 && code <= 1014) || (code >= 3000 && code <= 4999);
}

FrameReader::Event read_close(ByteView payload) {
  if (payload.empty()) return {EventKind::kClose, {}, close_code::kNormal};
  const std::uint64_t code = payload.size() < 2 ? 0 : big_endian(payload.first(2));
  if (!may_be_sent(code)) return {EventKind::kFault, {}, close_code::kProtocolError};
  if (!is_utf8(payload.subspan(2))) return {EventKind::kFault, {}, close_code::kBadPayload};
  return {EventKind::kClose, {}, static_cast<std::uint16_t>(code)};
}

}  // namespace

void append_frame(Bytes& out, Opcode opcode, ByteView payload) {
  out.push_back(kFinalBit | raw(opcode));
  if (payload.size() <= kMaxShortLength) {
    out.push_back(static_cast<std::uint8_t>(payload.size()));
  } else {
    const bool is_long = payload.size() > 0xffff;
    out.push_back(is_long ? kEightByteLength : kTwoByteLength);
    put_big_endian(out, payload.size(), is_long ? 8 : 2);
  }
  out.insert(out.end(), payload.begin(), payload.end());
}

void append_close_frame(Bytes& out, std::uint16_t code, std::string_view reason) {
  std::size_t size = std::min(reason.size(), kMaxShortLength - sizeof code);
  while (size > 0 && size < reason.size() && (reason[size] & 0xc0) == 0x80)
    --size;  // Not within a character.
  Bytes payload;
  put_big_endian(payload, code, sizeof code);
  payload.insert(payload.end(), reason.begin(), reason.begin() + size);
  append_frame(out, Opcode::kClose, payload);
}

struct FrameReader::Frame {
  bool is_whole = false;  // All its bytes have come.
  bool is_final = false;
  Opcode opcode{};
  std::span<std::uint8_t> payload;
};

void FrameReader::append(ByteView bytes) {
  buffer_.erase(buffer_.begin(), buffer_.begin() + static_cast<std::ptrdiff_t>(std::exchange(read_, 0)));
  buffer_.insert(buffer_.end(), bytes.begin(), bytes.end());
}

// Returns the code to close with, or 0. A fault shows as soon as the bytes that have it are there.
std::uint16_t FrameReader::take_frame(Frame& frame) {
  const std::span<std::uint8_t> bytes = std::span{buffer_}.subspan(read_);
  if (bytes.size() < 2) return 0;
  frame.is_final = (bytes[0] & kFinalBit) != 0;
  frame.opcode =
      Opcode{static_cast<std::uint8_t>(bytes[0] & ~kFinalBit)};  // A reserved bit makes it unknown.
  const auto length = static_cast<std::uint8_t>(bytes[1] & ~kMaskBit);
  const bool continues = unfinished_ != Opcode::kContinuation;
  const bool is_allowed =
      is_control(frame.opcode)
          ? frame.opcode <= Opcode::kPong && frame.is_final && length <= kMaxShortLength
          : frame.opcode <= Opcode::kBinary && continues == (frame.opcode == Opcode::kContinuation);
  if (!is_allowed || (bytes[1] & kMaskBit) == 0) return close_code::kProtocolError;

  const std::size_t length_bytes = length <= kMaxShortLength ? 0 : length == kTwoByteLength ? 2 : 8;
  if (bytes.size() < 2 + length_bytes) return 0;
  const std::uint64_t size = length_bytes == 0 ? length : big_endian(bytes.subspan(2, length_bytes));
  if (length_bytes > 0 && size <= (length_bytes == 2 ? kMaxShortLength : 0xffff))
    return close_code::kProtocolError;
  if (!is_control(frame.opcode) && size > max_message_bytes_ - (continues ? fragments_.size() : 0))
    return close_code::kTooBig;

  const std::size_t start = 2 + length_bytes + kMaskBytes;
  if (bytes.size() < start + size) return 0;
  std::array<std::uint8_t, kMaskBytes> mask{};
  std::ranges::copy(bytes.subspan(start - kMaskBytes, kMaskBytes), mask.begin());
  frame.payload = bytes.subspan(start, size);
  for (std::size_t i = 0; i < size; ++i) frame.payload[i] ^= mask[i % kMaskBytes];
  frame.is_whole = true;
  read_ += start + size;
  return 0;
}

FrameReader::Event FrameReader::take_data(const Frame& frame) {
  std::span<std::uint8_t> message = frame.payload;
  if (frame.opcode != Opcode::kContinuation) {
    unfinished_ = frame.opcode;
    fragments_.clear();
  }
  if (!frame.is_final || frame.opcode == Opcode::kContinuation) {
    fragments_.insert(fragments_.end(), message.begin(), message.end());
    message = fragments_;
  }
  if (!frame.is_final) return {};
  if (std::exchange(unfinished_, Opcode::kContinuation) == Opcode::kBinary)
    return {EventKind::kMessage, message};
  return {EventKind::kFault, {}, is_utf8(message) ? close_code::kUnsupportedData : close_code::kBadPayload};
}

FrameReader::Event FrameReader::next() {
  for (;;) {
    Frame frame;
    if (const std::uint16_t code = take_frame(frame); code != 0) return {EventKind::kFault, {}, code};
    if (!frame.is_whole) return {};
    if (frame.opcode == Opcode::kPing) return {EventKind::kPing, frame.payload};
    if (frame.opcode == Opcode::kClose) return read_close(frame.payload);
    if (frame.opcode == Opcode::kPong) continue;
    if (const Event event = take_data(frame); event.kind != EventKind::kNeedMore) return event;
  }
}

}  // namespace kerf::net
