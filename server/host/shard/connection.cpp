#include "server/host/shard/connection.hpp"

namespace kerf::host {
namespace {

// netcode's disconnect carries no reason, and could overtake the payload that does. So the goodbye goes
// first, and often enough that a bad link lets one through.
constexpr int kGoodbyeRounds = 5;
constexpr int kGoodbyesPerRound = 2;
constexpr Duration kGoodbyePeriod = std::chrono::milliseconds{100};

// A browser may hold back a hidden tab, and TCP notices a dead peer itself.
constexpr Duration kSocketSilence = 2 * kSilenceTimeout;

}  // namespace

Connection::Connection(order::Connect client, std::uint32_t index, ConnectionContext context, Instant now)
    : context_{context},
      heard_at_{now},
      peer_{client.admission.address, client.route},
      socket_{std::move(client.socket)},
      id_{client.id},
      seat_{client.seat},
      on_leave_{std::move(client.on_leave)},
      on_end_{std::move(client.on_end)},
      session_{*this, now, socket_ != nullptr} {
  constexpr std::uint32_t kSlots = kMaxPlayers + kMaxSpectators;
  if (socket_) {
    hung_up_ = !socket_->start(context_.websockets, id_);
  } else {
    netcode_.emplace(client.admission, netcode::ClientSlot{index % kSlots, kSlots}, now);
  }
}

bool Connection::receive(std::span<std::uint8_t> bytes, Instant now) {
  using Kind = netcode::Received::Kind;
  ByteView payload = bytes;
  if (netcode_) {
    const netcode::Received received = netcode_->open(bytes, now);
    if (received.kind == Kind::kDropped) context_.stats.dropped.at(raw(received.drop)).add();
    if (received.kind == Kind::kDisconnect) over_ = true;
    if (received.kind != Kind::kPayload) return false;
    payload = received.payload;
  }
  if (closing()) return false;
  heard_at_ = now;
  const Session::Intake intake = session_.receive(payload, now);
  if (intake == Session::Intake::kNotAPacket) context_.stats.dropped_not_a_packet.add();
  if (intake == Session::Intake::kTooFrequent) context_.stats.dropped_too_frequent.add();
  return intake == Session::Intake::kTaken;
}

void Connection::send(ByteView payload, Instant now) {
  if (socket_) {
    context_.stats.frames_sent.add();
    context_.stats.frame_bytes_sent.add(payload.size());
    if (!socket_->send(payload)) hang_up();
    return;
  }
  net::DatagramOutlet& out = context_.datagrams;
  if (!netcode_->confirmed()) out.commit(netcode_->seal_keep_alive(out.buffer(), now), peer_);
  out.commit(netcode_->seal_payload(payload, out.buffer(), now), peer_);
}

void Connection::update(Instant now) {
  over_ = over_ || hung_up_;
  if (closing() && on_leave_) context_.for_front.push_back(std::exchange(on_leave_, nullptr));
  if (over_) return;
  if (session_.goodbye()) {
    if (now < next_goodbye_) return;
    if (goodbyes_sent_ < kGoodbyeRounds)
      say_goodbye(now);
    else
      disconnect();
  } else if (netcode_ ? netcode_->timed_out(now) : now - heard_at_ > kSocketSilence) {
    context_.stats.timeouts.add();
    over_ = true;
  } else if (netcode_ && netcode_->keep_alive_due(now)) {
    context_.datagrams.commit(netcode_->seal_keep_alive(context_.datagrams.buffer(), now), peer_);
  }
}

void Connection::say_goodbye(Instant now) {
  if (goodbyes_sent_++ == 0) context_.stats.goodbyes.at(raw(session_.goodbye()->reason)).add();
  for (int i = 0; i < (socket_ ? 1 : kGoodbyesPerRound); ++i) session_.send_goodbye(now);
  next_goodbye_ = now + kGoodbyePeriod;
  over_ = socket_ != nullptr;
}

void Connection::disconnect() {
  for (int i = 0; i < netcode::kDisconnectPackets; ++i) {
    context_.datagrams.commit(netcode_->seal_disconnect(context_.datagrams.buffer()), peer_);
  }
  over_ = true;
}

void Connection::finish() {
  if (socket_) socket_->close(session_.goodbye() ? session_.goodbye()->reason : GoodbyeReason::kUnknown);
  context_.for_front.push_back(std::move(on_end_));
}

}  // namespace kerf::host
