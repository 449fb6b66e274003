#include "client_sim/client/carrier.hpp"

namespace kerf {
namespace {

constexpr Duration kFrameSilence = std::chrono::seconds{10};  // The server waits as long.

// It needs no keep-alive: the server speaks ten times a second, and the session acknowledges that.
class FrameCarrier final : public Carrier {
 public:
  FrameCarrier(Bytes token, ClientPort& port, Instant now)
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
    timed_out_ = now >= heard_at_ + kFrameSilence;
    if (std::exchange(opened_, true)) return 0;
    port_.open_socket({});
    return send(std::exchange(token_, {}), now);
  }

  void close(Instant /*now*/) override { port_.close_socket(); }

  [[nodiscard]] bool connected() const override { return opened_ && !timed_out_; }
  [[nodiscard]] Instant wake_at() const override { return opened_ ? heard_at_ + kFrameSilence : heard_at_; }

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

std::unique_ptr<Carrier> make_frame_carrier(Bytes token, ClientPort& port, Instant now) {
  return std::make_unique<FrameCarrier>(std::move(token), port, now);
}

}  // namespace kerf
