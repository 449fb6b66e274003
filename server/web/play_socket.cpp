#include "server/web/play_socket.hpp"

namespace kerf {
namespace {

/// A WebSocket whose token has come, on loan from the front's loop.
class PlaySocket final : public host::WebSocketOutlet {
 public:
  explicit PlaySocket(WebSocketLoan stream) : stream_{std::move(stream)} {}

  bool start(net::WebSocketPoller* poller, host::ConnectionId id) override {
    poller_ = poller;
    return poller->add(*stream_, raw(id));
  }

  bool send(ByteView payload) override {
    stream_->send(payload);
    return !stream_->has_ended();
  }

  void close(GoodbyeReason reason) override {
    constexpr std::uint16_t kFirstOwnCode = 4000;
    if (poller_ != nullptr) poller_->remove(*stream_);
    stream_->close(kFirstOwnCode + raw(reason), name_of(reason));
  }

 private:
  WebSocketLoan stream_;
  net::WebSocketPoller* poller_ = nullptr;
};

}  // namespace

void serve_play_socket(const Call& call, host::Router& router) {
  call.reply.accept_websocket([&router, client = call.client](ByteView token, WebSocketLoan stream) {
    router.open_socket(token, client, std::make_shared<PlaySocket>(std::move(stream)),
                       std::chrono::steady_clock::now());
  });
}

}  // namespace kerf
