// An HTTP/1.1 and WebSocket server on an EventLoop. No peer can make it block, or grow past its limits.
#pragma once

#include <functional>
#include <memory>

#include "server/web/event_loop.hpp"
#include "server/web/http_message.hpp"
#include "server/web/websocket.hpp"

namespace kerf {

struct HttpLimits {
  static constexpr std::size_t kHeaderBytesCeiling = 48 * 1024;  // Beast cannot hold a field of 64 KiB.

  std::size_t max_header_bytes = 16 * 1024;  // With the request line; enough for a proxy's and cookies.
  std::size_t max_body_bytes = 64 * 1024;
  /// For a whole request: from the connection's start, and for later requests from their first byte.
  Duration request_timeout = std::chrono::seconds{10};
  Duration idle_timeout = std::chrono::seconds{60};    // Between requests.
  Duration answer_timeout = std::chrono::seconds{30};  // For the handler; then the peer gets a 503.
  Duration write_timeout =
      std::chrono::seconds{10};  // For a peer that reads nothing, and for a WebSocket's close.
  std::size_t min_write_bytes_per_second = 8 * 1024;  // Over a whole response, after write_timeout of grace.

  /// WebSockets count too. At either limit, the connection that has been idle longest is evicted. If all are
  /// busy, the new one gets a 503, or a 429 at its address's limit.
  std::size_t max_connections = 8192;
  std::size_t max_connections_per_address = 64;  // By Address::limit_key().
  std::function<bool(const Address&)> exempt;    // Who is exempt from the limit per address; nobody if unset.

  std::size_t max_frame_bytes = 16 * 1024;      // Of a WebSocket message from a peer.
  std::size_t max_backlog_bytes = 1024 * 1024;  // Queued for a peer.
  Duration first_frame_timeout = std::chrono::seconds{5};
};

struct HttpCounts {
  std::size_t open = 0;  // Connections now, WebSockets included. The rest are totals.
  std::uint64_t accepted = 0;
  std::uint64_t accept_errors = 0;
  std::uint64_t refused = 0;       // Connections, at a limit.
  std::uint64_t evicted = 0;       // Idle connections closed for a new one.
  std::uint64_t requests = 0;      // Handed to the handler.
  std::uint64_t bad_requests = 0;  // Refused before that.
  std::uint64_t timeouts = 0;      // Of a partial request, a handler or a write.
  std::uint64_t handler_errors = 0;
};

class HttpSession;

/// Answers one request, at once or later. Only the first answer counts, and one to a peer that has
/// gone is dropped.
class HttpReply {
 public:
  /// Any thread may call it, for as long as the loop exists.
  void operator()(HttpResponse response) const;
  /// Upgrades the connection; the loop's thread only. A request that was not for a WebSocket gets a 426.
  void accept_websocket(WebSocketBorrower borrower) const;

 private:
  friend class HttpSession;
  HttpReply(EventLoop& loop, std::weak_ptr<HttpSession> session, std::uint64_t request)
      : loop_{&loop}, session_{std::move(session)}, request_{request} {}

  EventLoop* loop_;
  std::weak_ptr<HttpSession> session_;
  std::uint64_t request_;
};

/// Runs on the loop's thread, and must not block. The request lives only for the call.
/// If it throws, the peer gets a 500.
using HttpHandler = std::function<void(const HttpRequest& request, const HttpReply& reply)>;

class HttpServer {
 public:
  /// Listens at once. Port 0 takes a free port; [::] takes IPv4 as well. `on_error` is given what a handler
  /// threw. Throws ListenError, or std::invalid_argument for limits that cannot work.
  HttpServer(EventLoop& loop, const Address& address, HttpLimits limits, HttpHandler handler,
             std::function<void(std::string_view what)> on_error = nullptr);
  ~HttpServer();  // Drops every connection, and calls nobody back.

  [[nodiscard]] const Address& address() const;  // With the port that it got.
  [[nodiscard]] HttpCounts counts() const;
  /// Starts a clean shutdown: frees the port and drops the connections that wait for a request. The others
  /// close after their answer, and WebSockets when they are told to; counts().open falls to 0.
  void stop_listening();

 private:
  class Listener;
  std::shared_ptr<Listener> listener_;
};

}  // namespace kerf
