#include "server/web/websocket.hpp"

#include <deque>

#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/websocket/stream.hpp>
#include <netinet/tcp.h>

#include "server/net/bound_socket.hpp"
#include "server/web/http_server_state.hpp"

namespace kerf {
namespace {

namespace ws = boost::beast::websocket;

// The kernel would buffer megabytes for a slow peer, and hide its backlog until all of it was stale.
constexpr int kMaxUnsentBytesInKernel = 16 * 1024;
constexpr std::uint16_t kInternalError = 1011;

ws::close_reason close_reason_of(std::uint16_t code, std::string_view reason) {
  std::size_t size = std::min(reason.size(), ws::reason_string::static_capacity);
  while (size > 0 && size < reason.size() && (reason[size] & 0xc0) == 0x80)
    --size;  // Not within a character.
  reason = reason.substr(0, size);
  return {static_cast<ws::close_code>(code), boost::beast::string_view{reason.data(), reason.size()}};
}

WebSocketEnd end_of(IoError error) {
  if (error == ws::error::closed) return WebSocketEnd::kClosedByPeer;
  const bool bad = error == ws::condition::protocol_violation || error == ws::error::message_too_big ||
                   error == ws::error::buffer_overflow;
  return bad ? WebSocketEnd::kBadFrame : WebSocketEnd::kLost;
}

class WebSocketSession final : public WebSocket,
                               public ConnectionTable::Member,
                               public std::enable_shared_from_this<WebSocketSession> {
 public:
  WebSocketSession(std::shared_ptr<HttpServerState> server, ConnectionTable::Id id, TcpSocket socket,
                   WebSocketCallbacks callbacks)
      : server_{std::move(server)},
        id_{id},
        stream_{std::move(socket)},
        callbacks_{std::make_shared<WebSocketCallbacks>(std::move(callbacks))},
        deadline_{server_->loop} {}

  void start(std::string_view key) {
    server_->connections.set_member(id_, shared_from_this());
    server_->connections.set_idle(id_, true);  // Until its first frame.
    net::set_socket_option(stream_.next_layer().native_handle(), IPPROTO_TCP, TCP_NOTSENT_LOWAT,
                           kMaxUnsentBytesInKernel);
    stream_.binary(true);
    stream_.auto_fragment(false);
    stream_.read_message_max(server_->limits.max_frame_bytes);
    stream_.set_option(ws::stream_base::decorator(
        [](ws::response_type& response) { response.set(boost::beast::http::field::server, "kerf"); }));
    silence_deadline_ = Instant::clock::now() + server_->limits.first_frame_timeout;
    watch_for_silence();

    // The real request has been checked, and the answer depends only on its key.
    using boost::beast::http::field;
    ws::request_type request{boost::beast::http::verb::get, "/", 11};
    request.set(field::host, "kerf");
    request.set(field::connection, "upgrade");
    request.set(field::upgrade, "websocket");
    request.set(field::sec_websocket_version, "13");
    request.set(field::sec_websocket_key, boost::beast::string_view{key.data(), key.size()});
    stream_.async_accept(request, then(&WebSocketSession::on_accepted));
  }

  void send(Bytes frame) override {
    if (!callbacks_) return;
    if (backlog_ + frame.size() > server_->limits.max_backlog_bytes) {
      shared_from_this()->finish(WebSocketEnd::kBacklog);
      return;
    }
    backlog_ += frame.size();
    queue_.push_back(std::move(frame));
    write_next();
  }

  [[nodiscard]] std::size_t backlog() const override { return closed_ ? 0 : backlog_; }

  void close(std::uint16_t code, std::string_view reason) override {
    begin_close(WebSocketEnd::kClosedHere, code, reason);
  }

  void drop() override { finish(WebSocketEnd::kLost); }

 private:
  /// Goes on with `next` when an operation succeeds, and ends the connection when it fails.
  struct Continuation {
    std::shared_ptr<WebSocketSession> session;
    void (WebSocketSession::*next)();

    void operator()(IoError error, std::size_t = 0) const {
      if (session->closed_) return;
      if (!error) {
        (*session.*next)();
      } else if (error != boost::asio::error::operation_aborted) {
        // When an operation is aborted, the other pending one reports the cause.
        session->finish(end_of(error));
      }
    }
  };

  Continuation then(void (WebSocketSession::*next)()) { return {shared_from_this(), next}; }

  void on_accepted() {
    writing_ = false;
    read();
    write_next();
  }

  void read() { stream_.async_read(incoming_, then(&WebSocketSession::on_read)); }

  void on_read() {
    if (!stream_.got_binary())
      begin_close(WebSocketEnd::kBadFrame, kUnsupportedData, "frames must be binary");
    if (callbacks_) deliver();
    incoming_.clear();
    if (!closed_) read();
  }

  void deliver() {
    silence_deadline_ = Instant::clock::now() + server_->limits.silence_timeout;
    if (!std::exchange(has_first_frame_, true)) {
      server_->connections.set_idle(id_, false);
      watch_for_silence();
    }
    const auto& on_frame = callbacks_->on_frame;
    const ByteView frame{static_cast<const std::uint8_t*>(incoming_.data().data()), incoming_.size()};
    if (on_frame && !server_->call_guarded([&] { on_frame(frame); })) close(kInternalError, "internal error");
  }

  // A frame only moves silence_deadline_, which is far cheaper than setting a timer.
  void watch_for_silence() {
    deadline_.set(silence_deadline_, [this] {
      if (Instant::clock::now() < silence_deadline_) {
        watch_for_silence();
      } else {
        begin_close(WebSocketEnd::kSilent, kPolicyViolation,
                    has_first_frame_ ? "silent for too long" : "no first frame");
      }
    });
  }

  void write_next() {
    if (writing_) return;
    writing_ = !queue_.empty() || closing_;
    if (!queue_.empty()) {
      stream_.async_write(boost::asio::const_buffer{queue_.front().data(), queue_.front().size()},
                          then(&WebSocketSession::on_written));
    } else if (closing_) {
      stream_.async_close(*closing_, then(&WebSocketSession::drop));
    }
  }

  void on_written() {
    writing_ = false;
    backlog_ -= queue_.front().size();
    queue_.pop_front();
    write_next();
  }

  void begin_close(WebSocketEnd end, std::uint16_t code, std::string_view reason) {
    if (!callbacks_) return;
    report(end);
    closing_ = close_reason_of(code, reason);
    server_->connections.set_idle(id_, true);
    deadline_.set(Instant::clock::now() + server_->limits.write_timeout,
                  [this] { shared_from_this()->drop(); });
    write_next();
  }

  void finish(WebSocketEnd end) {
    if (std::exchange(closed_, true)) return;
    report(end);
    deadline_.cancel();
    close_quietly(stream_.next_layer());
    server_->connections.remove(id_);
  }

  void report(WebSocketEnd end) {
    if (!callbacks_) return;
    server_->loop.post([server = server_, callbacks = std::exchange(callbacks_, nullptr), end] {
      if (!server->destroyed && callbacks->on_closed)
        server->call_guarded([&] { callbacks->on_closed(end); });
    });
  }

  std::shared_ptr<HttpServerState> server_;
  ConnectionTable::Id id_;
  ws::stream<TcpSocket, false> stream_;            // With no code for compression.
  std::shared_ptr<WebSocketCallbacks> callbacks_;  // Null once the end is reported.
  Timer deadline_;
  Instant silence_deadline_;
  boost::beast::flat_buffer incoming_;
  std::deque<Bytes> queue_;
  std::size_t backlog_ = 0;
  std::optional<ws::close_reason> closing_;
  bool writing_ = true;  // At first, the answer to the upgrade.
  bool has_first_frame_ = false;
  bool closed_ = false;
};

}  // namespace

std::shared_ptr<WebSocket> start_websocket(std::shared_ptr<HttpServerState> server, ConnectionTable::Id id,
                                           TcpSocket socket, std::string_view key,
                                           WebSocketCallbacks callbacks) {
  auto session =
      std::make_shared<WebSocketSession>(std::move(server), id, std::move(socket), std::move(callbacks));
  session->start(key);
  return session;
}

}  // namespace kerf
