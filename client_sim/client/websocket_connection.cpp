#include "client_sim/client/client_connection.hpp"

namespace kerf {
namespace {

constexpr Duration kWebSocketTimeout = std::chrono::seconds{10};  // The same as the server's.

// It needs no keep-alive: the server sends ten packets a second or more, and the session acknowledges them.
class WebSocketConnection final : public ClientConnection {
 public:
  WebSocketConnection(Bytes token, ClientPort& port, Instant now)
      : token_{std::move(token)}, port_{port}, heard_at_{now} {}

  ByteView receive(ByteView frame, Instant now) override {
    heard_at_ = now;
    return frame;
  }

  std::size_t send(ByteView payload, Instant now) override {
    port_.send(payload, now);
    return payload.size();
  }

  std::size_t poll(Instant now) override {
    timed_out_ = now >= heard_at_ + kWebSocketTimeout;
    if (std::exchange(opened_, true)) return 0;
    port_.open_socket({});
    return send(std::exchange(token_, {}), now);
  }

  void close(Instant /*now*/) override { port_.close_socket(); }

  [[nodiscard]] bool connected() const override { return opened_ && !timed_out_; }
  [[nodiscard]] Instant wake_at() const override {
    return opened_ ? heard_at_ + kWebSocketTimeout : heard_at_;
  }

  [[nodiscard]] std::optional<ClientReason> failure() const override {
    if (!timed_out_) return std::nullopt;
    return ClientReason{ClientReason::Kind::kLost, "timed_out", "the WebSocket was silent for 10 s"};
  }

 private:
  Bytes token_;
  ClientPort& port_;
  Instant heard_at_;
  bool opened_ = false;
  bool timed_out_ = false;
};

}  // namespace

std::unique_ptr<ClientConnection> make_websocket_connection(Bytes token, ClientPort& port, Instant now) {
  return std::make_unique<WebSocketConnection>(std::move(token), port, now);
}

}  // namespace kerf
