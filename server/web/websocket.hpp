// The server's end of a WebSocket that carries binary frames. It belongs to the loop's thread.
#pragma once

#include <functional>
#include <string_view>

#include "protocol/units.hpp"

namespace kerf {

enum class WebSocketEnd {
  kClosedHere,    // By close().
  kClosedByPeer,  // With a close frame.
  kLost,          // With no close frame, or evicted before its first frame.
  kBadFrame,      // Too large, text, or against the protocol.
  kSilent,        // No first frame in time, or none for too long.
  kBacklog,       // The peer did not read what it was sent.
};

struct WebSocketCallbacks {
  /// One whole message, aligned for FlatBuffers and valid during the call.
  std::function<void(ByteView frame)> on_frame;
  /// Called once, however it ends, and never from within a call to the socket; but not if the server is
  /// destroyed. Both callbacks are destroyed then, so they may own the socket.
  std::function<void(WebSocketEnd end)> on_closed;
};

/// The server keeps it open whether or not anyone holds it. Calls after its end do nothing.
class WebSocket {
 public:
  // Codes of RFC 6455. Those from 4000 to 4999 are the application's.
  static constexpr std::uint16_t kNormal = 1000;
  static constexpr std::uint16_t kGoingAway = 1001;
  static constexpr std::uint16_t kUnsupportedData = 1003;
  static constexpr std::uint16_t kPolicyViolation = 1008;

  virtual ~WebSocket() = default;

  /// Queues a binary frame. One that takes the backlog past its limit ends the connection instead.
  virtual void send(Bytes frame) = 0;
  /// Bytes that are queued, and not yet passed to the kernel.
  [[nodiscard]] virtual std::size_t backlog() const = 0;
  /// Closes after what is queued has gone. `reason` is UTF-8, and is cut to 123 bytes.
  virtual void close(std::uint16_t code, std::string_view reason) = 0;
};

}  // namespace kerf
