#pragma once

#include "protocol/messages.hpp"
#include "server/net/websocket_poller.hpp"

namespace kerf::host {

enum class ConnectionId : std::uint64_t {};

/// A WebSocket. The front calls it to refuse its token. Otherwise only the thread of its shard does.
class WebSocketOutlet {
 public:
  virtual ~WebSocketOutlet() = default;

  // These two return false if the connection is lost.
  /// Has the poller of the shard's wiring read it from now on.
  virtual bool start(net::WebSocketPoller* poller, ConnectionId id) = 0;
  /// It may never drop a payload and go on, since each dense block builds on the last.
  virtual bool send(ByteView payload) = 0;
  /// After what was sent. It is the last call.
  virtual void close(GoodbyeReason reason) = 0;
};

}  // namespace kerf::host
