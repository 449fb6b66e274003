#include "protocol/client/client_session.hpp"

#include <algorithm>

#include "protocol/codec/byte_io.hpp"
#include "protocol/codec/dense_packet.hpp"
#include "protocol/codec/message_codec.hpp"

namespace kerf {

bool ClientSession::receive(ByteView payload, Instant now) {
  std::optional<Packet> packet = read_server_packet(payload);
  if (!packet) return false;
  if (packet->goodbye && !goodbye_) goodbye_ = std::move(packet->goodbye);
  if (goodbye_) return true;
  const auto feedback = channel_.receive(*packet, now);
  if (!feedback) return true;

  clock_.observe(packet->tick, now);
  read_stream();
  const Mirror::PoseUpdate update = mirror_.read(packet->tick, packet->poses);
  if (update.motion && update.follows) clock_.observe_wait(*update.follows, now);
  if (mirror_.desynced() && resynced_at_ != mirror_.counts().desyncs) {
    resynced_at_ = mirror_.counts().desyncs;
    send(Resync{});
  }
  schedule_ack(*packet, feedback->after_gap, now);
  return true;
}

void ClientSession::read_stream() {
  try {
    while (const std::optional<Record> record = channel_.next_record()) {
      const std::optional<ServerMessage> message = mirror_.read(*record);
      if (!message) continue;
      if (const auto* hello = std::get_if<Hello>(&*message); hello && !has_hello_) greet(*hello);
      if (const auto* result = std::get_if<StrokeResult>(&*message))
        results_.push_back({*result, mirror_.newest_id()});
      if (const auto* denial = std::get_if<Denial>(&*message)) denials_.push_back(*denial);
    }
  } catch (const Malformed& error) {
    goodbye_ = Goodbye{GoodbyeReason::kBadMessage, error.what()};
  }
}

// If the server lacks what we choose, it says so in a goodbye.
void ClientSession::greet(const Hello& hello) {
  has_hello_ = true;
  if (choice_.encoding == Encoding::kDense && std::ranges::count(hello.encodings, Encoding::kDense) == 0)
    choice_.encoding = Encoding::kPacked;
  Bytes record;
  append_message(record, choice_);
  channel_.send(record);
  release_unsent();
}

// Acknowledging every second snapshot halves the datagrams that a server must read. All clients pick the same
// snapshots, so that they share baselines and the server encodes once for many. Large packets are
// acknowledged at once: a fresher baseline then saves more than the ack costs.
void ClientSession::schedule_ack(const Packet& packet, bool after_gap, Instant now) {
  const bool urgent = after_gap || packet.stream.size() + packet.poses.bytes() >= kLargePacketBytes ||
                      (!packet.poses.empty() && packet.tick % kTicksPerAck == 0);
  const Instant due = urgent ? now : now + kMaxAckDelay - kTickPeriod;
  ack_at_ = std::min(ack_at_.value_or(due), due);
}

void ClientSession::send(const ClientMessage& message) {
  append_message(unsent_, message);
  if (has_hello_) release_unsent();
}

void ClientSession::release_unsent() {
  channel_.send(unsent_);
  unsent_.clear();
}

std::optional<ByteView> ClientSession::poll(Instant now) {
  if (goodbye_ || !(channel_.has_stream(now) || (ack_at_ && now >= *ack_at_))) return std::nullopt;
  ack_at_.reset();
  return channel_.write({}, now);
}

std::optional<Instant> ClientSession::wake_at() const {
  if (goodbye_) return std::nullopt;
  const std::optional<Instant> resend = delivered() ? std::nullopt : channel_.next_timeout();
  return ack_at_ && resend ? std::min(ack_at_, resend) : ack_at_ ? ack_at_ : resend;
}

}  // namespace kerf
