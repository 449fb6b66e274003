#include "server/host/replication/session.hpp"

#include "protocol/codec/byte_io.hpp"
#include "protocol/codec/message_codec.hpp"
#include "protocol/codec/packed_messages.hpp"
#include "server/base/build.hpp"

namespace kerf::host {
namespace {

constexpr Tick kHeartbeatTicks = 6;  // netcode would send a keep-alive this often anyway.
// After this long with no packet from the client, the link is taken to be down, and gets only heartbeats.
constexpr Duration kOutageSilence = std::chrono::milliseconds{700};

}  // namespace

Session::Session(PayloadSink& sink, Instant now, bool is_reliable)
    : sink_{sink},
      is_reliable_{is_reliable},
      opened_at_{now},
      heard_at_{now},
      progress_at_{now},
      congestion_{now} {
  Bytes hello;
  append_message(hello, Hello{{kProtocolVersion},
                              {Encoding::kPlain, Encoding::kPacked, Encoding::kDense},
                              std::string{build_name()}});
  channel_.send(hello);
  has_answers_ = true;
}

Session::Intake Session::receive(ByteView payload, Instant now) {
  if (!packets_.take(now)) return Intake::kTooFrequent;
  const std::optional<Packet> packet = read_packet(payload);
  if (!packet) return Intake::kNotAPacket;
  if (const auto feedback = channel_.receive(*packet, now)) {
    heard_at_ = now;
    congestion_.learn(*feedback, now);
    if (snapshots_) snapshots_->acknowledge(feedback->acked);
  }
  return Intake::kTaken;
}

// After a record with a bad length, the next one cannot be found, so the session ends.
std::optional<Record> Session::next_record() {
  try {
    return goodbye_ ? std::nullopt : channel_.next_record();
  } catch (const Malformed& error) {
    ++bad_messages_;
    end(GoodbyeReason::kBadMessage, error.what());
    return std::nullopt;
  }
}

// A record with a bad body is skipped, since its length says where the next one starts.
std::optional<ClientMessage> Session::message_in(const Record& record) {
  try {
    return record.packed ? std::nullopt : read_client_message(record.body);
  } catch (const Malformed&) {
    ++bad_messages_;
    return std::nullopt;
  }
}

std::optional<ClientMessage> Session::next_message() {
  while (const std::optional<Record> record = next_record()) {
    std::optional<ClientMessage> message = message_in(*record);
    if (!message) continue;
    if (const auto* choice = std::get_if<Choice>(&*message)) {
      choose(*choice);
    } else if (!greeted()) {
      end(GoodbyeReason::kBadMessage, "the first message must be a Choice");
    } else if (std::holds_alternative<Resync>(*message)) {
      resyncs_ += std::exchange(wants_state_, true) ? 0 : 1;
    } else {
      return message;
    }
  }
  return std::nullopt;
}

void Session::choose(const Choice& choice) {
  if (greeted()) return;
  if (choice.version != kProtocolVersion || choice.encoding > Encoding::kDense) {
    end(GoodbyeReason::kWrongVersion,
        "this server speaks protocol version " + std::to_string(kProtocolVersion) +
            ", plain, packed or dense; the client chose version " + std::to_string(choice.version) +
            ", encoding " + std::to_string(raw(choice.encoding)));
    return;
  }
  encoding_ = choice.encoding;
  features_ = choice.features;
  if (encoding_ == Encoding::kDense) channel_.use_dense_envelope();
}

bool Session::is_current(Epoch epoch) const {
  const auto since_match = [this](Epoch of) {
    return static_cast<std::uint8_t>(raw(of) - raw(match_epoch_));
  };
  return following() && since_match(epoch) <= since_match(epoch_);
}

void Session::answer(StrokeResult result) {
  if (result.outcome == StrokeOutcome::kRefused && !knows(feature::kRefusals)) {
    result = {result.id, StrokeOutcome::kMissed, result.cuts, result.points};
  }
  static thread_local Bytes record;
  record.clear();
  if (encoding_ >= Encoding::kPacked && result.reason.empty()) {
    append_packed(record, result);
  } else {
    append_message(record, result);
  }
  channel_.send(record);
  has_answers_ = true;
}

void Session::forget_match() { snapshots_ = nullptr; }

bool Session::follow(Broadcast& broadcast, Instant now) {
  const bool resync = wants_state_ && channel_.stream().delivered() >= state_end_ && whole_states_.take(now);
  if (following() && !resync) {
    const ByteView records = broadcast.tick_records(*encoding_);
    if (!records.empty()) channel_.send(records);
    return false;
  }
  epoch_ = Epoch{static_cast<std::uint8_t>(raw(epoch_) + 1)};
  if (!following()) match_epoch_ = epoch_;
  snapshots_ = SnapshotSender::make(*encoding_, is_reliable_);
  wants_state_ = false;

  const Bytes state = broadcast.whole_state(*encoding_, epoch_);
  ByteReader first{state};
  const std::size_t reset_bytes = first.varint() / 2;
  reset_end_ = channel_.stream().appended() + state.size() - first.left() + reset_bytes;
  channel_.send(state);
  state_end_ = channel_.stream().appended();
  state_bytes_ = state.size();
  return true;
}

// Three things share the packets: snapshots, which are never sent again; the reliable stream of messages; and
// acks. Every packet carries acks, and as much of the stream as fits beside its poses. Packets leave at ticks
// with a snapshot, and at other ticks only for a stroke's result.
void Session::flush(Broadcast& broadcast, Instant now) {
  const Tick tick = broadcast.tick();
  Snapshot* snapshot = broadcast.snapshot();
  if (snapshot == nullptr && !has_answers_) return;
  end_if_too_slow(now);
  if (goodbye_) return;

  const bool heartbeat_due = tick - sent_tick_ >= kHeartbeatTicks;
  const bool link_down = now - heard_at_ > kOutageSilence + channel_.round_trip();
  const std::uint64_t first_packet = channel_.next_number();

  // 1. If the last snapshot crowded out some of the stream, the stream goes first. So when congestion control
  // allows only one packet, the two take turns, and neither starves.
  if (stream_waits_ && !link_down && congestion_.allows(now)) {
    stream_waits_ = false;
    if (channel_.has_stream(now)) transmit(tick, {}, now);
  }

  // 2. The snapshot, unless everything is at rest and the client knows it. Then a bare packet goes if one is
  // needed for an ack or as a heartbeat.
  if (snapshot && (heartbeat_due || !link_down) && congestion_.allows(now)) {
    // Poses wait for their epoch's Reset: a client must be able to use every block that it acknowledges.
    const bool has_poses = snapshots_ && channel_.stream().delivered() >= reset_end_;
    if (has_poses && (heartbeat_due || !snapshots_->settled(*snapshot) || channel_.has_stream(now))) {
      send_snapshot(*snapshot, now);
      stream_waits_ = true;
    } else if (heartbeat_due || channel_.owes_ack()) {
      transmit(tick, {}, now);
    }
  }

  // 3. A player waits for a stroke's result, so one packet goes for it even if congestion control says no.
  const bool nothing_sent = channel_.next_number() == first_packet;
  if (std::exchange(has_answers_, false) && nothing_sent && channel_.has_stream(now)) transmit(tick, {}, now);

  // 4. The rest of the stream, as far as congestion control allows.
  while (!link_down && channel_.has_stream(now) && congestion_.allows(now)) transmit(tick, {}, now);
  stream_waits_ = stream_waits_ && channel_.has_stream(now);
}

void Session::send_snapshot(Snapshot& snapshot, Instant now) {
  do {
    const StreamSender& stream = channel_.stream();
    PoseBlock poses =
        snapshots_->next(snapshot, channel_.next_number(),
                         {stream.appended(), is_reliable_ ? stream.sent() : stream.delivered()});
    poses.epoch = epoch_;
    transmit(snapshot.tick(), poses, now);
  } while (snapshots_->has_more() && congestion_.allows(now));
}

void Session::transmit(Tick tick, PoseBlock poses, Instant now) {
  channel_.allow_repeats(!congestion_.is_limiting(now));
  const ByteView payload = channel_.write({.tick = tick, .poses = poses}, now);
  congestion_.spend(payload.size());
  sent_tick_ = tick;
  sink_.send(payload, now);
}

void Session::end_if_too_slow(Instant now) {
  if (backlog() == 0 || progress_ != channel_.stream().delivered()) {
    progress_ = channel_.stream().delivered();
    progress_at_ = now;
  }
  if (!greeted() && now - opened_at_ > kMaxStall) {
    end(GoodbyeReason::kTooSlow, "no Choice came in answer to the Hello");
  } else if (now - progress_at_ > kMaxStall) {
    end(GoodbyeReason::kTooSlow, "nothing was acknowledged for " + std::to_string(kMaxStall.count()) + " s");
  } else if (backlog() > kMaxBacklogBytes + state_bytes_) {
    end(GoodbyeReason::kTooSlow, "the connection fell too far behind the match");
  }
}

void Session::end(GoodbyeReason reason, std::string message) {
  if (!goodbye_) goodbye_ = Goodbye{reason, std::move(message)};
  snapshots_ = nullptr;
}

void Session::send_goodbye(Instant now) {
  sink_.send(channel_.write({.tick = sent_tick_, .goodbye = goodbye_}, now), now);
}

}  // namespace kerf::host
