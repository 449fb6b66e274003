// The event loop has a WebSocket only from its upgrade to its first message, and while it closes. In between
// it is lent to whichever thread serves it.
#pragma once

#include <functional>
#include <memory>

#include "server/net/websocket_stream.hpp"

namespace kerf {

/// The loop neither touches a lent stream nor times it out, but it still counts as a connection. Dropping the
/// last copy, on any thread, gives it back. One that comes back open is closed as an internal error.
using WebSocketLoan = std::shared_ptr<net::WebSocketStream>;

/// Runs on the loop's thread. The message is valid until the stream is next used.
using WebSocketBorrower = std::function<void(ByteView first_message, WebSocketLoan stream)>;

}  // namespace kerf
