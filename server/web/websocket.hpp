// A WebSocket on the event loop's thread: from its upgrade until it is lent to another thread, and while it
// closes.
#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include "server/net/websocket_stream.hpp"

namespace kerf {

using net::WebSocketEnd;

struct WebSocketCallbacks {
  /// One whole message, valid during the call.
  std::function<void(ByteView frame)> on_frame;
  /// Called once, however it ends, and never from within a call to the socket; but not if the server is
  /// destroyed. Both callbacks are destroyed then, so they may own the socket.
  std::function<void(WebSocketEnd end)> on_closed;
};

/// The server keeps it open whether or not anyone holds it. Calls after its end do nothing.
class WebSocket {
 public:
  struct Loan {
    std::shared_ptr<net::WebSocketStream> stream;
    /// Call it once, from any thread, and leave the stream alone from then on.
    std::function<void()> give_back;
  };

  virtual ~WebSocket() = default;

  // These two are WebSocketStream's.
  virtual void send(ByteView frame) = 0;
  virtual void close(std::uint16_t code, std::string_view reason) = 0;

  /// Call it from `on_frame`. The loop does not touch the stream until it is given back, nor time it out, but
  /// it still counts as a connection.
  [[nodiscard]] virtual Loan lend() = 0;
};

}  // namespace kerf
