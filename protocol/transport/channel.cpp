#include "protocol/transport/channel.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "protocol/codec/dense_packet.hpp"
#include "protocol/system/prefetch.hpp"

namespace kerf {
namespace {

constexpr int kAckBits = 32;
constexpr std::uint64_t kRepeatPackets = 32;  // Repeats last this long after a loss: at 3% loss, always.
constexpr Duration kMaxBackoff = std::chrono::milliseconds{400};

int sequences_ahead(std::uint16_t sequence, std::uint16_t of) {
  return static_cast<std::int16_t>(sequence - of);
}

}  // namespace

bool Channel::has_stream(Instant now) {
  detect_losses(now);
  return sender_.has_chunk();
}

ByteView Channel::write(Packet packet, Instant now) {
  detect_losses(now);
  if (next_number_ - oldest_in_flight_ == kSentPackets) sender_.lose(sent(oldest_in_flight_++).range());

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
  const std::size_t repeat = repeats_allowed_ && next_number_ < repeat_until_ ? last_new_bytes_ : 0;
  if (packet.goodbye) {
    packet.poses = {};
  } else if (packet.poses.bytes() < kPacketCapacity && (sender_.has_chunk() || repeat > 0)) {
    const StreamSender::Chunk chunk = sender_.take_chunk(kPacketCapacity - packet.poses.bytes(), repeat);
    packet.stream_at = static_cast<std::uint32_t>(chunk.range.begin);
    packet.stream = chunk.bytes;
    record.stream_at = chunk.range.begin;
    record.stream_bytes = static_cast<std::uint16_t>(chunk.bytes.size());
  }
  last_new_bytes_ = static_cast<std::size_t>(sender_.sent() - sent_before);
  const ByteView payload = is_dense_ && !packet.goodbye ? write_dense_packet(packet) : write_packet(packet);
  record.bytes = static_cast<std::uint16_t>(payload.size());
  return payload;
}

std::optional<Channel::Feedback> Channel::receive(const Packet& packet, Instant now) {
  if (!is_new(packet.sequence) || !receiver_.take(packet.stream_at, packet.stream)) return std::nullopt;
  Feedback feedback;
  feedback.after_gap = received_bits_ != 0 && sequences_ahead(packet.sequence, newest_received_) > 1;
  note_received(packet.sequence, now);
  owes_ack_ = owes_ack_ || !packet.stream.empty();
  process_acks(packet, now, feedback);
  detect_losses(now);
  feedback.lost = std::exchange(unreported_losses_, 0);
  return feedback;
}

std::optional<Instant> Channel::next_timeout() const {
  if (oldest_in_flight_ == next_number_) return std::nullopt;
  return loss_deadline(oldest_in_flight_);
}

// Once a later packet is acknowledged, this one gets only a little over a round trip, in case jitter
// reordered them. Otherwise it gets the full retransmission timeout, which includes the delay of the peer's
// ack.
Instant Channel::loss_deadline(std::uint64_t number) const {
  const Duration margin = number < acked_end_ ? 3 * round_trip_variation_
                                              : 4 * round_trip_variation_ + kMaxAckDelay + kTickPeriod;
  const Instant sent_at = sent_[number % kSentPackets].at;
  // Back off while the peer is silent, since a retransmission would probably be lost too.
  const Duration silence = received_bits_ == 0 ? Duration{} : sent_at - newest_received_at_;
  return sent_at + round_trip_ + margin + std::clamp(silence / 4 - kMaxAckDelay, Duration{}, kMaxBackoff);
}

bool Channel::is_new(std::uint16_t sequence) const {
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

void Channel::process_acks(const Packet& packet, Instant now, Feedback& feedback) {
  // How many packets were sent from the acknowledged one on, that one included.
  const std::uint64_t newest_age = static_cast<std::uint16_t>(next_number_ - packet.ack);
  const std::uint64_t oldest_age = std::min<std::uint64_t>(next_number_, kSentPackets);
  if (newest_age == 0) return;

  // Most bits repeat earlier acks. Mask those out, so that their records need not be read.
  std::uint32_t bits = packet.ack_bits;
  const std::uint64_t unacked_age = next_number_ - first_unacked_;
  if (unacked_age < newest_age) return;
  if (unacked_age - newest_age < kAckBits - 1) bits &= (2U << (unacked_age - newest_age)) - 1;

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
      update_round_trip(*feedback.round_trip);
    }
  }
  feedback.acked = std::span{newly_acked_}.first(count);

  first_unacked_ = std::max(first_unacked_, next_number_ - oldest_age);
  while (first_unacked_ < acked_end_ &&
         (sent(first_unacked_).acked || first_unacked_ + kAckBits < acked_end_)) {
    ++first_unacked_;
  }
}

// It smooths the time and its variation with the gains that TCP uses, 1/8 and 1/4.
void Channel::update_round_trip(Duration round_trip) {
  if (!std::exchange(has_round_trip_, true)) {
    round_trip_ = round_trip;
    round_trip_variation_ = round_trip / 8;
    return;
  }
  round_trip_variation_ += (std::chrono::abs(round_trip - round_trip_) - round_trip_variation_) / 4;
  round_trip_ += (round_trip - round_trip_) / 8;
}

void Channel::detect_losses(Instant now) {
  for (; oldest_in_flight_ < next_number_; ++oldest_in_flight_) {
    const Sent& record = sent(oldest_in_flight_);
    if (record.acked) continue;
    if (now < loss_deadline(oldest_in_flight_)) return;
    if (oldest_in_flight_ < acked_end_) {
      ++unreported_losses_;
      repeat_until_ = next_number_ + kRepeatPackets;
    }
    sender_.lose(record.range());
  }
}

void Channel::prefetch() const {
  sender_.prefetch();
  for (const std::uint64_t number : {oldest_in_flight_, next_number_})
    os::prefetch(&sent_[number % kSentPackets]);
}

}  // namespace kerf
