// The framing of RFC 6455, for a server that takes binary messages and no extension. It has no socket.
// Beast's own cannot move to another thread's event loop, and costs a system call more for each message.
#pragma once

#include <span>
#include <string_view>

#include "protocol/units.hpp"

namespace kerf::net {

enum class Opcode : std::uint8_t {
  kContinuation = 0,
  kText = 1,
  kBinary = 2,
  kClose = 8,
  kPing = 9,
  kPong = 10
};

/// Codes of RFC 6455. Those from 4000 to 4999 are the application's.
namespace close_code {
inline constexpr std::uint16_t kNormal = 1000;
inline constexpr std::uint16_t kProtocolError = 1002;
inline constexpr std::uint16_t kUnsupportedData = 1003;
inline constexpr std::uint16_t kBadPayload = 1007;
inline constexpr std::uint16_t kPolicyViolation = 1008;
inline constexpr std::uint16_t kTooBig = 1009;
inline constexpr std::uint16_t kInternalError = 1011;
}  // namespace close_code

void append_frame(Bytes& out, Opcode opcode, ByteView payload);
/// `reason` is UTF-8, and is cut to 123 bytes.
void append_close_frame(Bytes& out, std::uint16_t code, std::string_view reason);

/// Turns a client's bytes into its messages. It holds no more than one message and what was last appended.
class FrameReader {
 public:
  struct Event {
    enum class Kind : std::uint8_t { kNeedMore, kMessage, kPing, kClose, kFault };

    Kind kind = Kind::kNeedMore;
    std::span<std::uint8_t> payload{};  // Valid until the reader's next call.
    std::uint16_t code = 0;             // To close with, after kClose or kFault.
  };

  explicit FrameReader(std::size_t max_message_bytes) : max_message_bytes_{max_message_bytes} {}

  void append(ByteView bytes);
  /// Nothing can be read after a kClose or a kFault, so do not call it again.
  [[nodiscard]] Event next();

 private:
  struct Frame;

  [[nodiscard]] std::uint16_t take_frame(Frame& frame);
  [[nodiscard]] Event take_data(const Frame& frame);

  Bytes buffer_;
  std::size_t read_ = 0;
  std::size_t max_message_bytes_;
  Opcode unfinished_ =
      Opcode::kContinuation;  // The kind of the message whose fragments are arriving, if any.
  Bytes fragments_;
};

}  // namespace kerf::net
