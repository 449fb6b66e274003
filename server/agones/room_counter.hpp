// Keeps Agones's room counter at the open rooms, plus the allocations whose rooms have yet to be opened.
// Allocations write that counter too. So each change is a difference from a fresh reading, and none is ever
// sent again: the next readings show whether a write that got no answer took effect.
#pragma once

#include <deque>

#include "protocol/units.hpp"
#include "server/agones/calls.hpp"

namespace kerf::agones {

/// The sidecar queues a change, and the cluster shows it about a second later.
inline constexpr std::chrono::seconds kSettleTime{2};

class RoomCounter {
 public:
  RoomCounter(Duration allocation_time, std::size_t max_rooms);

  /// `opened` counts every room since the start.
  void note_rooms(std::size_t open, std::uint64_t opened, Instant now);
  void note_allocation(Instant now) { allocated_at_ = now; }
  void note_reading(Counter counter, Instant now);

  /// The next change to send; at most one for each reading. A server that takes no rooms gives up its free
  /// capacity, so that allocations pass it over and the autoscaler makes up for it.
  [[nodiscard]] std::optional<Call> next_write(bool takes_rooms);
  /// The write was answered, refused or given up on.
  void note_write_ended(Instant now) { settled_at_ = now + kSettleTime; }

  [[nodiscard]] bool awaits_rooms() const { return !pending_allocations_.empty(); }

 private:
  Duration allocation_time_;
  std::size_t max_rooms_;
  std::size_t open_ = 0;
  std::uint64_t opened_ = 0;
  std::deque<Instant> pending_allocations_;  // When each allocation that has no room yet expires.
  std::deque<Instant>
      early_rooms_;  // For rooms opened before their allocation was seen: when to stop expecting it.

  Counter expected_;  // The last reading, and the write since.
  Instant read_at_;
  Instant allocated_at_;
  Instant settled_at_;
  std::int64_t declared_capacity_ = 0;
  bool may_write_ = false;
  bool has_written_ = false;  // Since the last reading that counted.
  bool has_set_capacity_ = false;
};

}  // namespace kerf::agones
