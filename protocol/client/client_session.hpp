// A client's end of one connection, with no socket and no clock: payloads in, payloads out.
#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "protocol/client/mirror.hpp"
#include "protocol/client/playback_clock.hpp"
#include "protocol/transport/channel.hpp"

namespace kerf {

/// A result, and where it stood in the stream: its stroke's pieces, if any, have ids up to this one.
struct StrokeAnswer : StrokeResult {
  FragmentId newest_fragment{};
};

class ClientSession {
 public:
  /// From a server that has no dense encoding, it asks for the packed one instead.
  explicit ClientSession(Choice choice = {}) : choice_{choice} {}

  /// False for a payload that is no packet.
  bool receive(ByteView payload, Instant now);

  /// Queues a message. It leaves with the next poll, once the server's Hello has come.
  void send(const ClientMessage& message);

  /// The next payload that is due, valid as write_packet says. Call until there is none.
  std::optional<ByteView> poll(Instant now);
  /// When to poll again, if nothing is received or sent before then.
  [[nodiscard]] std::optional<Instant> wake_at() const;

  /// Advances the mirror to the moment that should be drawn now.
  void advance(Instant now) { mirror_.advance(clock_.advance(now)); }

  /// The results that have come since the last call.
  std::vector<StrokeAnswer> take_results() { return std::exchange(results_, {}); }
  std::vector<Denial> take_denials() { return std::exchange(denials_, {}); }

  [[nodiscard]] const Mirror& mirror() const { return mirror_; }
  [[nodiscard]] Mirror& mirror() { return mirror_; }
  [[nodiscard]] const PlaybackClock& clock() const { return clock_; }
  [[nodiscard]] Duration round_trip() const { return channel_.round_trip(); }
  /// These two rise as the server's stream arrives, and as it acknowledges newer packets.
  [[nodiscard]] std::uint64_t stream_received() const { return channel_.stream_received(); }
  [[nodiscard]] std::uint64_t packets_acknowledged() const { return channel_.acknowledged_end(); }
  /// Whether the server has every message sent so far.
  [[nodiscard]] bool delivered() const {
    return has_hello_ && channel_.stream().delivered() == channel_.stream().appended();
  }
  /// Set once the connection is over. It has the server's reason, or kBadMessage if the stream is unreadable.
  [[nodiscard]] const std::optional<Goodbye>& goodbye() const { return goodbye_; }

 private:
  void read_stream();
  void greet(const Hello& hello);
  void release_unsent();
  void schedule_ack(const Packet& packet, bool after_gap, Instant now);

  Choice choice_;
  bool has_hello_ = false;
  Mirror mirror_;
  PlaybackClock clock_;
  std::vector<StrokeAnswer> results_;
  std::vector<Denial> denials_;
  std::optional<Goodbye> goodbye_;
  std::optional<Instant> ack_at_;
  std::uint64_t resynced_at_ = 0;  // The count of desyncs when the last Resync was sent.
  Bytes unsent_;                   // Records that wait for the Hello.
  Channel channel_{kUpstream, kDownstream};
};

}  // namespace kerf
