#include "server/web/websocket.hpp"

#include <boost/asio/posix/basic_stream_descriptor.hpp>

#include "server/web/http_server_state.hpp"

namespace kerf {
namespace {

class WebSocketSession final : public ConnectionTable::Member,
                               public std::enable_shared_from_this<WebSocketSession> {
 public:
  WebSocketSession(std::shared_ptr<HttpServerState> server, ConnectionTable::Id id, int descriptor,
                   std::string_view key, WebSocketBorrower borrower)
      : server_{std::move(server)},
        id_{id},
        stream_{std::make_shared<net::WebSocketStream>(
            descriptor, key,
            net::WebSocketStream::Limits{server_->limits.max_frame_bytes,
                                         server_->limits.max_backlog_bytes})},
        watch_{server_->loop.context().get_executor()},
        borrower_{std::move(borrower)},
        deadline_{server_->loop} {}
  WebSocketSession(const WebSocketSession&) = delete;
  WebSocketSession& operator=(const WebSocketSession&) = delete;
  ~WebSocketSession() override { stop_watching(); }

  void start() {
    server_->connections.set_member(id_, shared_from_this());
    server_->connections.set_idle(id_, true);  // Until its first message.
    deadline_.set(Instant::clock::now() + server_->limits.first_frame_timeout, [this] {
      stream_->close(net::close_code::kPolicyViolation, "no first frame");
      follow_stream();
    });
    follow_stream();
  }

  void drop() override {
    if (!stream_) return;
    deadline_.cancel();
    stop_watching();
    // A borrower may still hold the stream, and must not keep the peer waiting.
    shutdown(stream_->descriptor(), SHUT_RDWR);
    stream_ = nullptr;
    server_->connections.remove(id_);
  }

 private:
  using Watch = boost::asio::posix::basic_stream_descriptor<TcpSocket::executor_type>;

  void exchange() {
    if (!stream_ || is_lent_) return;
    stream_->flush();
    stream_->read();
    if (const auto message = stream_->next_message()) {
      lend(*message);
    } else {
      follow_stream();
    }
  }

  void lend(ByteView first_message) {
    is_lent_ = true;
    deadline_.cancel();
    stop_watching();
    server_->connections.set_idle(id_, false);
    // The stream outlives the session if the server goes first.
    auto give_back = [&loop = server_->loop, weak = weak_from_this(), kept = stream_](net::WebSocketStream*) {
      loop.post([weak] {
        if (const auto self = weak.lock()) self->take_back();
      });
    };
    server_->call_guarded([&] { borrower_(first_message, {stream_.get(), std::move(give_back)}); });
  }

  void take_back() {
    is_lent_ = false;
    if (stream_) stream_->close(net::close_code::kInternalError, "internal error");
    exchange();
  }

  // Does what the stream's state asks for: limits its time to close, frees it, or waits for its socket.
  void follow_stream() {
    const auto self = shared_from_this();
    if (stream_->has_ended() && !std::exchange(is_closing_, true)) {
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

  std::shared_ptr<HttpServerState> server_;
  ConnectionTable::Id id_;
  std::shared_ptr<net::WebSocketStream> stream_;  // Null once it is dropped.
  Watch watch_;                                   // It borrows the stream's descriptor.
  WebSocketBorrower borrower_;
  Timer deadline_;
  bool awaits_read_ = false;
  bool awaits_write_ = false;
  bool is_lent_ = false;
  bool is_closing_ = false;
};

}  // namespace

void start_websocket(std::shared_ptr<HttpServerState> server, ConnectionTable::Id id, TcpSocket socket,
                     std::string_view key, WebSocketBorrower borrower) {
  std::make_shared<WebSocketSession>(std::move(server), id, socket.release(), key, std::move(borrower))
      ->start();
}

}  // namespace kerf
