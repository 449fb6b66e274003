#include "server/web/websocket.hpp"

#include <boost/asio/posix/basic_stream_descriptor.hpp>

#include "server/web/http_server_state.hpp"

namespace kerf {
namespace {

class WebSocketSession final : public WebSocket,
                               public ConnectionTable::Member,
                               public std::enable_shared_from_this<WebSocketSession> {
 public:
  WebSocketSession(std::shared_ptr<HttpServerState> server, ConnectionTable::Id id, int descriptor,
                   std::string_view key, WebSocketCallbacks callbacks)
      : server_{std::move(server)},
        id_{id},
        stream_{std::make_shared<net::WebSocketStream>(
            descriptor, key,
            net::WebSocketStream::Limits{server_->limits.max_frame_bytes,
                                         server_->limits.max_backlog_bytes})},
        watch_{server_->loop.context().get_executor()},
        callbacks_{std::make_shared<WebSocketCallbacks>(std::move(callbacks))},
        deadline_{server_->loop} {}
  WebSocketSession(const WebSocketSession&) = delete;
  WebSocketSession& operator=(const WebSocketSession&) = delete;
  ~WebSocketSession() override { stop_watching(); }

  void start() {
    server_->connections.set_member(id_, shared_from_this());
    server_->connections.set_idle(id_, true);  // Until its first frame.
    expect_frame_within(server_->limits.first_frame_timeout);
    follow_stream();
  }

  void send(ByteView frame) override {
    if (!is_here()) return;
    stream_->send(frame);
    follow_stream();
  }

  void close(std::uint16_t code, std::string_view reason) override {
    close(code, reason, WebSocketEnd::kClosedHere);
  }

  Loan lend() override {
    is_lent_ = true;
    deadline_.cancel();
    stop_watching();
    return {stream_, [&loop = server_->loop, weak = weak_from_this()] {
              loop.post([weak] {
                if (const auto self = weak.lock()) self->take_back();
              });
            }};
  }

  void drop() override {
    if (!stream_) return;
    report(WebSocketEnd::kLost);
    deadline_.cancel();
    stop_watching();
    // The borrower of a stream that was given back may still hold it, and must not keep the peer waiting.
    shutdown(stream_->descriptor(), SHUT_RDWR);
    stream_ = nullptr;
    server_->connections.remove(id_);
  }

 private:
  using Watch = boost::asio::posix::basic_stream_descriptor<TcpSocket::executor_type>;

  [[nodiscard]] bool is_here() const { return stream_ && !is_lent_; }

  void close(std::uint16_t code, std::string_view reason, WebSocketEnd why) {
    if (!is_here()) return;
    stream_->close(code, reason, why);
    follow_stream();
  }

  void take_back() {
    is_lent_ = false;
    if (!stream_) return;
    expect_frame_within(server_->limits.silence_timeout);
    exchange();
  }

  void expect_frame_within(Duration time) {
    deadline_.set(Instant::clock::now() + time, [this] {
      close(net::close_code::kPolicyViolation, has_first_frame_ ? "silent for too long" : "no first frame",
            WebSocketEnd::kSilent);
    });
  }

  void exchange() {
    if (!is_here()) return;
    const std::shared_ptr<net::WebSocketStream> stream = stream_;  // A callback may drop the connection.
    stream->flush();
    stream->read();
    while (const auto frame = is_here() ? stream->next_message() : std::nullopt) deliver(*frame);
    if (is_here()) follow_stream();
  }

  void deliver(ByteView frame) {
    if (!std::exchange(has_first_frame_, true)) server_->connections.set_idle(id_, false);
    expect_frame_within(server_->limits.silence_timeout);
    const std::shared_ptr<WebSocketCallbacks> callbacks = callbacks_;
    if (callbacks->on_frame && !server_->call_guarded([&] { callbacks->on_frame(frame); }))
      close(net::close_code::kInternalError, "internal error");
  }

  // Does what the stream's state asks for: reports its end, frees it, or waits for its socket.
  void follow_stream() {
    const auto self = shared_from_this();
    if (const auto end = stream_->end(); end && callbacks_) {
      report(*end);
      server_->connections.set_idle(id_, true);
      deadline_.set(Instant::clock::now() + server_->limits.write_timeout,
                    [this] { shared_from_this()->drop(); });
    }
    IoError error;
    if (!stream_->is_done() && !watch_.is_open()) std::ignore = watch_.assign(stream_->descriptor(), error);
    if (stream_->is_done() || error) {
      drop();
      return;
    }
    await(Watch::wait_read, awaits_read_);
    if (stream_->backlog() > 0) await(Watch::wait_write, awaits_write_);
  }

  // A wait that was cancelled by a loan may end after the stream is back, so it is treated as any other.
  void await(Watch::wait_type what, bool& is_waiting) {
    if (std::exchange(is_waiting, true)) return;
    watch_.async_wait(what, [self = shared_from_this(), &is_waiting](IoError) {
      is_waiting = false;
      self->exchange();
    });
  }

  void stop_watching() {
    if (watch_.is_open()) watch_.release();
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
  std::shared_ptr<net::WebSocketStream> stream_;   // Null once it is dropped.
  Watch watch_;                                    // It borrows the stream's descriptor.
  std::shared_ptr<WebSocketCallbacks> callbacks_;  // Null once the end is reported.
  Timer deadline_;
  bool awaits_read_ = false;
  bool awaits_write_ = false;
  bool has_first_frame_ = false;
  bool is_lent_ = false;
};

}  // namespace

std::shared_ptr<WebSocket> start_websocket(std::shared_ptr<HttpServerState> server, ConnectionTable::Id id,
                                           TcpSocket socket, std::string_view key,
                                           WebSocketCallbacks callbacks) {
  auto session =
      std::make_shared<WebSocketSession>(std::move(server), id, socket.release(), key, std::move(callbacks));
  session->start();
  return session;
}

}  // namespace kerf
