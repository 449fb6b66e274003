#include "server/web/play_socket.hpp"

namespace kerf {
namespace {

class PlaySocket final : public host::WebSocketOutlet, public std::enable_shared_from_this<PlaySocket> {
 public:
  PlaySocket(host::Router& router, const Address& client) : router_{router}, client_{client} {}

  void accept(const HttpReply& reply) {
    const std::shared_ptr<PlaySocket> self = shared_from_this();
    socket_ = reply.accept_websocket(
        {[self](ByteView frame) { self->on_frame(frame); }, [self](WebSocketEnd) { self->end(); }});
  }

  void send(ByteView payload) override {
    if (const auto socket = socket_.lock()) socket->send({payload.begin(), payload.end()});
  }

  void close(GoodbyeReason reason) override {
    constexpr std::uint16_t kFirstOwnCode = 4000;
    if (const auto socket = socket_.lock()) socket->close(kFirstOwnCode + raw(reason), name_of(reason));
  }

 private:
  void on_frame(ByteView frame) {
    const Instant now = std::chrono::steady_clock::now();
    if (!std::exchange(has_token_, true)) {
      connection_ = router_.open_socket(frame, client_, shared_from_this(), now);
    } else if (connection_) {
      frame_.assign(frame.begin(), frame.end());
      router_.receive(*connection_, frame_, now);
    }
  }

  void end() const {
    if (connection_) host::Router::hang_up(*connection_);
  }

  host::Router& router_;
  Address client_;
  std::weak_ptr<WebSocket> socket_;
  bool has_token_ = false;
  std::optional<host::ConnectionHandle> connection_;
  Bytes frame_;
};

}  // namespace

void serve_play_socket(const Call& call, host::Router& router) {
  std::make_shared<PlaySocket>(router, call.client)->accept(call.reply);
}

}  // namespace kerf
