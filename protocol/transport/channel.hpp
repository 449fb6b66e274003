// Acks, the round-trip time, and a reliable stream each way, over packets that may be lost or reordered.
// It has no socket and no clock: call it with a `now` that never goes back.
#pragma once

#include <array>
#include <optional>

#include "protocol/codec/packet.hpp"
#include "protocol/transport/stream.hpp"

namespace kerf {

/// Either end acknowledges a packet that holds stream bytes within this time.
inline constexpr Duration kMaxAckDelay = std::chrono::milliseconds{70};
/// Clients acknowledge the snapshots of ticks at multiples of this, and any packet whose contents are this
/// large.
inline constexpr Tick kTicksPerAck = 2 * kTicksPerSnapshot;
inline constexpr std::size_t kLargePacketBytes = 300;

class Channel {
 public:
  /// What one packet from the peer says about the packets that we sent.
  struct Feedback {
    std::span<const std::uint64_t> acked;  // Newly acknowledged, oldest first; valid until the next receive.
    std::size_t acked_bytes = 0;
    /// Packets that timed out while later ones were acknowledged. Other timeouts may be an outage, and do not
    /// count.
    std::size_t lost = 0;
    std::optional<Duration> round_trip;
    bool after_gap = false;  // The peer's packet before this one has not come.
  };

  Channel(StreamLimits outgoing, StreamLimits incoming) : sender_{outgoing}, receiver_{incoming} {}

  /// Asks the CPU for what the next packet each way will read.
  void prefetch() const;

  /// Queues whole records, from append_record.
  void send(ByteView records) { sender_.append(records); }

  /// Whether stream bytes wait for a packet, either new ones or lost ones to send again.
  [[nodiscard]] bool has_stream(Instant now);

  /// After a recent loss, new stream bytes are sent in two packets in a row, so that most losses need no
  /// retransmission. A sender that is short of bandwidth turns that off.
  void allow_repeats(bool allowed) { repeats_allowed_ = allowed; }

  /// From now on, packets with no goodbye are written in the dense envelope.
  void use_dense_envelope() { is_dense_ = true; }

  /// Numbers `packet`, adds the acks and as much of the stream as fits beside its poses, and writes it.
  /// The poses must fit in kPacketCapacity. A packet with a goodbye carries no poses or stream.
  [[nodiscard]] ByteView write(Packet packet, Instant now);

  /// Empty if the packet is to be ignored: a duplicate, too old to acknowledge, or beyond the stream's
  /// window.
  std::optional<Feedback> receive(const Packet& packet, Instant now);

  /// See StreamReceiver::next.
  std::optional<Record> next_record() { return receiver_.next(); }

  /// The number that the next packet gets. Its sequence is the low 16 bits.
  [[nodiscard]] std::uint64_t next_number() const { return next_number_; }
  /// Whether stream bytes have come that no packet of ours has acknowledged yet.
  [[nodiscard]] bool owes_ack() const { return owes_ack_; }
  [[nodiscard]] const StreamSender& stream() const { return sender_; }
  [[nodiscard]] std::uint64_t stream_received() const { return receiver_.received(); }
  /// One past the number of the newest packet that the peer has acknowledged.
  [[nodiscard]] std::uint64_t acknowledged_end() const { return acked_end_; }
  [[nodiscard]] Duration round_trip() const { return round_trip_; }
  /// When the oldest packet in flight will count as lost, unless an ack comes first.
  [[nodiscard]] std::optional<Instant> next_timeout() const;

  /// Its members before this are read for every packet.
  [[nodiscard]] const void* end_of_head() const { return &newly_acked_[4]; }

 private:
  static constexpr std::size_t kSentPackets = 128;  // Four seconds of snapshots; older ones count as lost.

  struct Sent {
    Instant at;
    std::uint64_t stream_at = 0;
    std::uint16_t stream_bytes = 0;
    std::uint16_t bytes = 0;
    bool acked = false;

    [[nodiscard]] ByteRange range() const { return {stream_at, stream_at + stream_bytes}; }
  };

  Sent& sent(std::uint64_t number) { return sent_[number % kSentPackets]; }
  [[nodiscard]] Instant loss_deadline(std::uint64_t number) const;
  [[nodiscard]] bool is_new(std::uint16_t sequence) const;
  void note_received(std::uint16_t sequence, Instant now);
  void process_acks(const Packet& packet, Instant now, Feedback& feedback);
  void update_round_trip(Duration round_trip);
  void detect_losses(Instant now);

  StreamSender sender_;
  StreamReceiver receiver_;

  std::uint64_t next_number_ = 0;
  std::uint64_t oldest_in_flight_ = 0;  // The oldest packet that is neither acknowledged nor counted as lost.
  std::uint64_t acked_end_ = 0;         // One past the newest packet acknowledged.
  std::uint64_t first_unacked_ = 0;     // The oldest packet that a future ack could newly acknowledge.
  std::size_t unreported_losses_ = 0;   // They go into the next Feedback.
  std::uint64_t repeat_until_ = 0;      // Packets numbered below this repeat new stream bytes.
  std::size_t last_new_bytes_ = 0;      // The stream bytes that the last packet sent for the first time.
  bool repeats_allowed_ = true;
  bool is_dense_ = false;
  bool has_round_trip_ = false;
  Duration round_trip_ = std::chrono::milliseconds{100};
  Duration round_trip_variation_ = std::chrono::milliseconds{10};

  std::uint16_t newest_received_ = 0;
  std::uint32_t received_bits_ = 0;
  Instant newest_received_at_;
  bool owes_ack_ = false;

  std::array<std::uint64_t, 32> newly_acked_{};
  std::array<Sent, kSentPackets> sent_{};
};

}  // namespace kerf
