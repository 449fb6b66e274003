// The server's end of one connection: the greeting, the stream, and which packets leave in each tick.
#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <utility>

#include "protocol/system/prefetch.hpp"
#include "protocol/transport/channel.hpp"
#include "server/host/limits.hpp"
#include "server/host/replication/broadcast.hpp"
#include "server/host/replication/congestion_control.hpp"
#include "server/host/replication/snapshot_sender.hpp"

namespace kerf::host {

/// Where a session's payloads go.
class PayloadSink {
 public:
  virtual void send(ByteView payload, Instant now) = 0;

 protected:
  ~PayloadSink() = default;
};

class Session {
 public:
  enum class Intake : std::uint8_t { kTaken, kNotAPacket, kTooFrequent };

  /// Queues the Hello. `sink` is borrowed, and is reliable if it loses and reorders nothing.
  Session(PayloadSink& sink, Instant now, bool is_reliable = false);

  /// Asks the CPU for what a tick will read: first of the session itself, and then of what that points to.
  void prefetch_head() const { os::prefetch_until(this, channel_.end_of_head()); }
  void prefetch_rest() const {
    channel_.prefetch();
    os::prefetch(snapshots_.get(), SnapshotSender::kHeadBytes);
  }

  Intake receive(ByteView payload, Instant now);
  /// The next message for the room. The greeting, resyncs and what cannot be read are dealt with here.
  std::optional<ClientMessage> next_message();

  /// Whether the client has chosen its encoding, so that it can be welcomed.
  [[nodiscard]] bool greeted() const { return encoding_.has_value(); }
  /// One of `feature`.
  [[nodiscard]] bool knows(std::uint32_t bit) const { return (features_ & bit) != 0; }
  /// Whether it has been sent a whole state, and so gets each tick's changes.
  [[nodiscard]] bool following() const { return snapshots_ != nullptr; }
  /// Whether a stroke that names this epoch was aimed at the present match.
  [[nodiscard]] bool is_current(Epoch epoch) const;

  void send(ByteView records) { channel_.send(records); }
  /// It leaves with the next flush, even on a congested link.
  void answer(StrokeResult result);
  /// The room has a new match. The next follow starts an epoch.
  void forget_match();
  /// Queues this tick's records, or the whole state if that is due. True in the second case.
  bool follow(Broadcast& broadcast, Instant now);
  /// Sends this tick's packets. It may end the session, as too slow.
  void flush(Broadcast& broadcast, Instant now);

  /// The first reason stands. Whoever owns the session sends the goodbye.
  void end(GoodbyeReason reason, std::string message);
  [[nodiscard]] const std::optional<Goodbye>& goodbye() const { return goodbye_; }
  void send_goodbye(Instant now);

  [[nodiscard]] Duration round_trip() const { return channel_.round_trip(); }
  [[nodiscard]] Duration least_round_trip() const {
    return std::min(congestion_.least_round_trip(), round_trip());
  }
  [[nodiscard]] std::size_t backlog() const {
    return channel_.stream().appended() - channel_.stream().delivered();
  }
  /// Counts since the last call.
  std::size_t take_bad_messages() { return std::exchange(bad_messages_, 0); }
  std::size_t take_resyncs() { return std::exchange(resyncs_, 0); }

 private:
  std::optional<Record> next_record();
  std::optional<ClientMessage> message_in(const Record& record);
  void choose(const Choice& choice);
  void transmit(Tick tick, PoseBlock poses, Instant now);
  void send_snapshot(Snapshot& snapshot, Instant now);
  void end_if_too_slow(Instant now);

  PayloadSink& sink_;
  std::optional<Encoding> encoding_;
  std::uint32_t features_ = 0;
  std::optional<Goodbye> goodbye_;
  std::unique_ptr<SnapshotSender> snapshots_;
  Epoch epoch_{};
  Epoch match_epoch_{};  // The first of this match.
  bool is_reliable_;
  bool wants_state_ = false;
  bool has_answers_ = false;
  bool stream_waits_ = false;    // The last snapshot crowded out some of the stream.
  std::uint64_t reset_end_ = 0;  // Offsets in the stream: past this epoch's Reset, and past its whole state.
  std::uint64_t state_end_ = 0;
  std::size_t state_bytes_ = 0;
  Tick sent_tick_ = 0;
  Instant opened_at_;
  Instant heard_at_;
  Instant progress_at_;
  std::uint64_t progress_ = 0;
  std::size_t bad_messages_ = 0;
  std::size_t resyncs_ = 0;
  TokenBucket packets_{kPacketRate};
  TokenBucket whole_states_{kWholeStateRate};
  CongestionControl congestion_;
  Channel channel_{kDownstream, kUpstream};
};

}  // namespace kerf::host
