#include "tests/host/support/raw_client.hpp"

namespace kerf::test {

RawClient::RawClient(World& world, const JoinAnswer& answer, Choice choice, const Address& host)
    : session{choice},
      ticket{std::get<JoinTicket>(answer)},
      address{world.bind(*this, host)},
      netcode{*netcode::from_base64(ticket.token), world.now(), netcode::seeded_random(address.port())},
      world_{world} {}

void RawClient::receive(ByteView datagram, Instant now) {
  const ByteView payload = netcode.receive(datagram, World::kServer, now).payload;
  if (payload.empty()) return;
  largest_payload = std::max(largest_payload, payload.size());
  bytes_received += datagram.size();
  if (intercept) {
    intercept(payload, now);
  } else {
    session.receive(payload, now);
  }
  poll(now);
}

void RawClient::poll(Instant now) {
  while (!mute && netcode.connected()) {
    const std::optional<ByteView> payload = session.poll(now);
    if (!payload) break;
    send_payload(*payload);
  }
  std::array<std::uint8_t, netcode::kMaxDatagramBytes> buffer{};
  while (const std::size_t size = netcode.poll(buffer, now))
    world_.send(address, std::span{buffer}.first(size));
}

Instant RawClient::wake_at() const {
  const bool talks = !mute && netcode.connected();
  return std::min(netcode.wake_at(), talks ? session.wake_at().value_or(Instant::max()) : Instant::max());
}

void RawClient::send_payload(ByteView payload) {
  std::array<std::uint8_t, netcode::kMaxDatagramBytes> buffer{};
  world_.send(address, std::span{buffer}.first(netcode.seal_payload(payload, buffer, world_.now())));
}

std::optional<StrokeResult> RawClient::strike(std::vector<Point> points, std::optional<Epoch> epoch) {
  session.advance(world_.now());
  session.send(
      Stroke{++last_stroke_, epoch.value_or(mirror().epoch()), mirror().moment(), std::move(points)});
  std::optional<StrokeResult> found;
  world_.run_until(
      [&] {
        for (const StrokeResult& result : session.take_results()) {
          if (result.id == last_stroke_) found = result;
        }
        return found.has_value();
      },
      2s);
  return found;
}

bool RawClient::await(Phase phase) {
  return world_.run_until([&] { return mirror().in_step() && mirror().round().phase == phase; }, 2min);
}

}  // namespace kerf::test
