#include "server/web/play_socket.hpp"

namespace kerf {
namespace {

/// A WebSocket whose token has come, on loan from the front's loop.
class PlaySocket final : public host::WebSocketOutlet {
 public:
  explicit PlaySocket(WebSocket::Loan loan) : loan_{std::move(loan)} {}

  bool start(net::WebSocketPoller* poller, host::ConnectionId id) override {
    poller_ = poller;
    return poller->add(*loan_.stream, raw(id));
  }

  bool send(ByteView payload) override {
    loan_.stream->send(payload);
    return !loan_.stream->end();
  }

  void close(GoodbyeReason reason) override {
    constexpr std::uint16_t kFirstOwnCode = 4000;
    if (poller_ != nullptr) poller_->remove(*loan_.stream);
    loan_.stream->close(kFirstOwnCode + raw(reason), name_of(reason));
    loan_.give_back();
  }

 private:
  WebSocket::Loan loan_;
  net::WebSocketPoller* poller_ = nullptr;
};

}  // namespace

void serve_play_socket(const Call& call, host::Router& router) {
  const auto accepted = std::make_shared<std::weak_ptr<WebSocket>>();
  *accepted = call.reply.accept_websocket({[accepted, &router, client = call.client](ByteView token) {
    router.open_socket(token, client, std::make_shared<PlaySocket>(accepted->lock()->lend()),
                       std::chrono::steady_clock::now());
  }});
}

}  // namespace kerf
