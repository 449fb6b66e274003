#pragma once

#include "protocol/client/client_session.hpp"
#include "protocol/netcode/client.hpp"
#include "tests/host/support/world.hpp"

namespace kerf::test {

/// One connection with nothing to keep it within the rules, on a perfect link.
class RawClient final : public Visitor {
 public:
  RawClient(World& world, const JoinAnswer& answer, Choice choice = {},
            const Address& host = Address::loopback());

  void receive(ByteView datagram, Instant now) override;
  void poll(Instant now) override;
  [[nodiscard]] Instant wake_at() const override;

  /// Seals and sends any bytes.
  void send_payload(ByteView payload);
  /// Sends the stroke, in the present epoch and moment, and runs the world until it has its result.
  std::optional<StrokeResult> strike(std::vector<Point> points, std::optional<Epoch> epoch = std::nullopt);
  /// Runs the world until the round is in this phase.
  bool await(Phase phase);

  [[nodiscard]] const Mirror& mirror() const { return session.mirror(); }
  [[nodiscard]] std::optional<GoodbyeReason> goodbye() const {
    return session.goodbye() ? std::optional{session.goodbye()->reason} : std::nullopt;
  }

  ClientSession session;
  JoinTicket ticket;
  Address address;
  netcode::Client netcode;
  bool mute = false;  // It sends keep-alives, and acknowledges nothing.
  std::size_t largest_payload = 0;
  /// If set, it gets each payload in place of the session.
  std::function<void(ByteView payload, Instant now)> intercept;
  std::size_t bytes_received = 0;

 private:
  World& world_;
  std::uint32_t last_stroke_ = 0;
};

}  // namespace kerf::test
