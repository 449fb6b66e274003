// What every client of a room is told of one match, encoded once for all of them.
#pragma once

#include <array>
#include <memory>

#include "protocol/codec/changes_trail.hpp"
#include "server/game/match.hpp"
#include "server/host/replication/snapshot.hpp"

namespace kerf::host {

/// Appends a record of those that are addressed to this player, or with kNone to everyone, if there are any.
void append_prompts(Bytes& records, Tick tick, const Prompts& prompts, PlayerId player);

class Broadcast {
 public:
  /// `match` and `scenery` are borrowed. `tick` is the room's, as everywhere here.
  Broadcast(const Match& match, std::string match_id, const Scenery& scenery, Tick tick);

  /// Call once for each of the room's ticks. `report` is null if the match did not step.
  void advance(Tick tick, const TickReport* report);

  void prefetch() const;

  /// The records of this tick; often none.
  [[nodiscard]] ByteView tick_records(Encoding encoding);
  /// The records that bring a client up to this tick, from nothing.
  [[nodiscard]] Bytes whole_state(Encoding encoding, Epoch epoch);

  [[nodiscard]] Tick tick() const { return tick_; }
  /// Null at odd ticks.
  [[nodiscard]] Snapshot* snapshot() { return snapshot_.tick() == tick_ ? &snapshot_ : nullptr; }

 private:
  void remember(const Changes& changes);
  void forget_gone();
  [[nodiscard]] const FragmentInfo* find_known(FragmentId id) const;
  [[nodiscard]] Digest digest() const;

  const Match& match_;
  std::string match_id_;
  const Scenery& scenery_;
  Tick tick_;
  Snapshot snapshot_;
  std::vector<FragmentInfo> known_;  // What clients have, which births refer to. In order of id.
  std::vector<FragmentId> gone_;     // Those of them that went in this tick.
  ChangesTrail trail_;               // What clients know before this tick, and after it.
  ChangesTrail next_trail_;

  const Changes* changes_ = nullptr;
  const Attachments* attachments_ = nullptr;
  Bytes prompts_;  // This tick's record of those for everyone.
  std::optional<Digest> digest_;
  std::array<Bytes, 3> records_;  // By encoding; each is made when it is first asked for.
};

}  // namespace kerf::host
