// Decides when a shard's rooms tick. It knows no room and reads no clock.
//
// Rooms are dealt into eight groups, two for each of a period's four turns. The sockets are read before each
// turn and written after it, so a stroke does not wait for every other room. A turn is due a quarter of a
// period after the one before, but starts as soon as that is done, while their code is still in the cache.
//
// Bringing a room into the CPU's cache is a third of the cost of its tick. So on a busy thread the two groups
// of a turn have it alternately, and a room takes two ticks at once: the one with a snapshot, and then the
// next, early. Snapshots leave as often as before, and a stroke waits up to a tick longer.
#pragma once

#include <cstdint>

#include "protocol/units.hpp"

namespace kerf::host {

class TurnScheduler {
 public:
  static constexpr std::size_t kTurnsPerTick = 4;
  static constexpr std::size_t kGroups = 2 * kTurnsPerTick;
  static constexpr Duration kTurnPeriod = kTickPeriod / int{kTurnsPerTick};
  /// A shard that is further behind than this, as after a pause of the whole machine, skips ticks. Catching
  /// up would fast-forward the matches, and keep the server late for longer.
  static constexpr Duration kMaxCatchUp = std::chrono::milliseconds{250};

  /// From `pairing_load`, in thousandths of the thread's time, rooms take their ticks in pairs.
  explicit TurnScheduler(std::uint64_t pairing_load) : pairing_load_{pairing_load} {}

  /// Starts again after a time with nothing to tick, which is neither owed nor counted as load.
  void restart(Instant now);

  /// From when the present turn may be taken, which is the start of its period.
  [[nodiscard]] Instant opens_at() const {
    return due_ - static_cast<int>(turn_ % kTurnsPerTick) * kTurnPeriod;
  }
  /// Its lateness counts from here.
  [[nodiscard]] Instant due() const { return due_; }
  /// The tick period that the present turn lies in, counted from the first.
  [[nodiscard]] std::uint64_t period() const { return turn_ / kTurnsPerTick; }
  /// The group that has this turn while ticks are paired, and the one that then rests.
  [[nodiscard]] std::size_t leading_group() const { return turn_ % kGroups; }
  [[nodiscard]] std::size_t resting_group() const { return (turn_ + kTurnsPerTick) % kGroups; }
  [[nodiscard]] bool pairs_ticks() const { return pairs_ticks_; }

  /// Whether a room must tick in this turn, if its next tick belongs to `next_period`.
  [[nodiscard]] bool owes_tick(std::uint64_t next_period) const { return next_period <= period(); }
  /// The same for a room of the leading group while ticks are paired.
  [[nodiscard]] bool owes_paired_tick(std::uint64_t next_period, bool snapshot_is_next) const;

  /// Moves on to the next turn. Gives how many ticks each room has lost, which is usually 0.
  std::uint64_t end_turn(Instant now);

  void add_busy_time(Duration time) { busy_ += time; }
  /// Folds the busy time into the load twice a second, and starts or ends pairing.
  void measure_load(Instant now);
  /// The thread's recent busy time, in thousandths.
  [[nodiscard]] std::uint64_t load_permille() const { return load_permille_; }

 private:
  std::uint64_t pairing_load_;
  bool pairs_ticks_ = false;
  std::uint64_t turn_ = 0;
  Instant due_;
  Instant measured_at_;
  Duration busy_{};
  std::uint64_t load_permille_ = 0;
};

}  // namespace kerf::host
