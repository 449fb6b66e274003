// Checks one segment of a replay's stream against the match that is simulated beside it.
#pragma once

#include <deque>

#include "server/replay/recorder.hpp"
#include "server/replay/spectator.hpp"

namespace kerf {

/// Each call throws Malformed, saying what the stream has wrong.
class StreamAudit {
 public:
  /// `match` is borrowed.
  StreamAudit(const Match& match, const SegmentHead& head);

  void before_step() const;
  void after_step(const Changes& changes);
  void read(ByteView packet);
  /// At the result.
  void check_complete() const;

 private:
  [[nodiscard]] Tick room_tick() const { return start_ + match_.tick(); }
  void see(const ServerMessage& message);
  void check_changes(const Changes& shown);
  void check_state(bool with_poses) const;

  const Match& match_;
  std::string match_id_;
  Tick start_;
  Spectator spectator_;
  std::deque<Changes> unshown_;  // With the room's ticks.
  bool behind_ = false;          // The match has stepped since the last packet.
  bool reset_ = false;
};

}  // namespace kerf
