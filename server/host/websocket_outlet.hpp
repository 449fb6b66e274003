#pragma once

#include "protocol/messages.hpp"

namespace kerf::host {

/// A WebSocket. Only the front's thread calls it.
class WebSocketOutlet {
 public:
  virtual ~WebSocketOutlet() = default;
  virtual void send(ByteView payload) = 0;
  /// After what was sent.
  virtual void close(GoodbyeReason reason) = 0;
};

}  // namespace kerf::host
