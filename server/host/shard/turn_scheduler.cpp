#include "server/host/shard/turn_scheduler.hpp"

namespace kerf::host {

void TurnScheduler::restart(Instant now) {
  due_ = measured_at_ = now;
  busy_ = {};
  load_permille_ = 0;
  pairs_ticks_ = pairing_load_ == 0;
}

// The room's next turn is two periods away, so it owes the ticks of this period and of the next. If the
// second of those has a snapshot, it takes a third, once. From then on each pair begins with its snapshot,
// which therefore leaves on time and never early.
bool TurnScheduler::owes_paired_tick(std::uint64_t next_period, bool snapshot_is_next) const {
  return next_period < period() + (snapshot_is_next ? 2 : 3);
}

std::uint64_t TurnScheduler::end_turn(Instant now) {
  ++turn_;
  // A tick's nanoseconds do not divide by four, so the last turn takes the remainder.
  due_ += turn_ % kTurnsPerTick == 0 ? kTickPeriod - int{kTurnsPerTick - 1} * kTurnPeriod : kTurnPeriod;
  if (now - due_ <= kMaxCatchUp) return 0;
  const Duration skipped = now - kMaxCatchUp / 2 - due_;
  due_ += skipped;
  return static_cast<std::uint64_t>((skipped + kTickPeriod / 2) / kTickPeriod);
}

void TurnScheduler::measure_load(Instant now) {
  constexpr Duration kLoadPeriod = std::chrono::milliseconds{500};
  if (now - measured_at_ < kLoadPeriod) return;
  load_permille_ = (load_permille_ + static_cast<std::uint64_t>(busy_ * 1000 / (now - measured_at_))) / 2;
  // Pairing itself takes a seventh off the load, so it ends only well below where it began.
  pairs_ticks_ = load_permille_ >= (pairs_ticks_ ? pairing_load_ * 3 / 4 : pairing_load_);
  measured_at_ = now;
  busy_ = {};
}

}  // namespace kerf::host
