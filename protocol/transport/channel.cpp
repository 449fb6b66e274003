#include "protocol/transport/channel.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace kerf {
namespace {

constexpr int kAckBits = 32;
constexpr std::uint64_t kLossyPackets = 32;  // How long one loss is remembered. At 3% loss, that is always.
constexpr Duration kMaxBackoff = std::chrono::milliseconds{400};

int sequences_ahead(std::uint16_t sequence, std::uint16_t of) {
  return static_cast<std::int16_t>(sequence - of);
}

}  // namespace

bool Channel::has_stream(Instant now) {
  settle(now);
  return sender_.has_chunk();
}

ByteView Channel::write(Packet packet, Instant now) {
  settle(now);
  if (next_number_ - unsettled_ == kSentPackets) sender_.lose(sent(unsettled_++).range());

  Sent& record = sent(next_number_) = {now};
  packet.sequence = static_cast<std::uint16_t>(next_number_++);
  packet.ack = newest_received_;
  packet.ack_bits = received_bits_;
  if (received_bits_ != 0) {
    const auto waited = std::chrono::duration_cast<std::chrono::milliseconds>(now - newest_received_at_);
    packet.ack_delay_ms = static_cast<std::uint8_t>(std::clamp<std::int64_t>(waited.count(), 0, 255));
  }
  owes_ack_ = false;

  const std::uint64_t sent_before = sender_.sent();
  const std::size_t repeat = repeats_allowed_ && next_number_ < lossy_until_ ? fresh_bytes_ : 0;
  if (packet.goodbye) {
    packet.poses = {};
  } else if (packet.poses.bytes() < kPacketCapacity && (sender_.has_chunk() || repeat > 0)) {
    const StreamSender::Chunk chunk = sender_.take_chunk(kPacketCapacity - packet.poses.bytes(), repeat);
    packet.stream_at = static_cast<std::uint32_t>(chunk.range.begin);
    packet.stream = chunk.bytes;
    record.stream_at = chunk.range.begin;
    record.stream_bytes = static_cast<std::uint16_t>(chunk.bytes.size());
  }
  fresh_bytes_ = sender_.sent() - sent_before;
  const ByteView payload = write_packet(packet);
  record.bytes = static_cast<std::uint16_t>(payload.size());
  return payload;
}

std::optional<Channel::Feedback> Channel::receive(const Packet& packet, Instant now) {
  if (!is_fresh(packet.sequence) || !receiver_.take(packet.stream_at, packet.stream)) return std::nullopt;
  Feedback feedback;
  feedback.after_gap = received_bits_ != 0 && sequences_ahead(packet.sequence, newest_received_) > 1;
  note_received(packet.sequence, now);
  owes_ack_ = owes_ack_ || !packet.stream.empty();
  take_acks(packet, now, feedback);
  settle(now);
  feedback.lost = std::exchange(overtaken_, 0);
  return feedback;
}

std::optional<Instant> Channel::next_timeout() const {
  if (unsettled_ == next_number_) return std::nullopt;
  return given_up_at(unsettled_);
}

// An overtaken packet gets a little longer than a round trip, since jitter reorders packets.
Instant Channel::given_up_at(std::uint64_t number) const {
  const Duration patience =
      number < acked_end_ ? 3 * deviation_ : 4 * deviation_ + kMaxAckDelay + kTickPeriod;
  const Instant sent_at = sent_[number % kSentPackets].at;
  // The longer the peer had been silent, the less it is worth sending again.
  const Duration silence = received_bits_ == 0 ? Duration{} : sent_at - newest_received_at_;
  return sent_at + round_trip_ + patience + std::clamp(silence / 4 - kMaxAckDelay, Duration{}, kMaxBackoff);
}

bool Channel::is_fresh(std::uint16_t sequence) const {
  const int behind = -sequences_ahead(sequence, newest_received_);
  return received_bits_ == 0 || behind < 0 || (behind < kAckBits && ((received_bits_ >> behind) & 1U) == 0);
}

void Channel::note_received(std::uint16_t sequence, Instant now) {
  const int ahead = received_bits_ == 0 ? kAckBits : sequences_ahead(sequence, newest_received_);
  if (ahead < 0) {
    received_bits_ |= 1U << -ahead;
    return;
  }
  received_bits_ = (ahead < kAckBits ? received_bits_ << ahead : 0) | 1U;
  newest_received_ = sequence;
  newest_received_at_ = now;
}

void Channel::take_acks(const Packet& packet, Instant now, Feedback& feedback) {
  // How many packets were sent from the acknowledged one on, that one included.
  const std::uint64_t newest_age = static_cast<std::uint16_t>(next_number_ - packet.ack);
  const std::uint64_t oldest_age = std::min<std::uint64_t>(next_number_, kSentPackets);
  if (newest_age == 0) return;

  // Bits for packets that earlier acks covered are the rule; skip them without touching their records.
  std::uint32_t bits = packet.ack_bits;
  const std::uint64_t open_age = next_number_ - first_unacked_;
  if (open_age < newest_age) return;
  if (open_age - newest_age < kAckBits - 1) bits &= (2U << (open_age - newest_age)) - 1;

  std::size_t count = 0;
  while (bits != 0) {
    const auto bit = static_cast<unsigned>(kAckBits - 1 - std::countl_zero(bits));
    bits ^= 1U << bit;
    if (newest_age + bit > oldest_age) continue;
    const std::uint64_t number = next_number_ - newest_age - bit;
    Sent& record = sent(number);
    if (record.acked) continue;
    record.acked = true;
    sender_.acknowledge(record.range());
    acked_end_ = std::max(acked_end_, number + 1);
    newly_acked_[count++] = number;
    feedback.acked_bytes += record.bytes;
    if (bit == 0 && packet.ack_delay_ms < 255) {
      feedback.round_trip =
          std::max(Duration{}, now - record.at - std::chrono::milliseconds{packet.ack_delay_ms});
      measure(*feedback.round_trip);
    }
  }
  feedback.acked = std::span{newly_acked_}.first(count);

  first_unacked_ = std::max(first_unacked_, next_number_ - oldest_age);
  while (first_unacked_ < acked_end_ &&
         (sent(first_unacked_).acked || first_unacked_ + kAckBits < acked_end_)) {
    ++first_unacked_;
  }
}

void Channel::measure(Duration round_trip) {
  if (!std::exchange(measured_, true)) {
    round_trip_ = round_trip;
    deviation_ = round_trip / 8;
    return;
  }
  deviation_ += (std::chrono::abs(round_trip - round_trip_) - deviation_) / 4;
  round_trip_ += (round_trip - round_trip_) / 8;
}

void Channel::settle(Instant now) {
  for (; unsettled_ < next_number_; ++unsettled_) {
    const Sent& record = sent(unsettled_);
    if (record.acked) continue;
    if (now < given_up_at(unsettled_)) return;
    if (unsettled_ < acked_end_) {
      ++overtaken_;
      lossy_until_ = next_number_ + kLossyPackets;
    }
    sender_.lose(record.range());
  }
}

}  // namespace kerf
