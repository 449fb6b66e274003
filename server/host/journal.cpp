#include "kerf/server/host/journal.hpp"

namespace kerf {

void Journal::begin(const SegmentHead& head, ByteView state, Tape tape) {
  if (state.empty()) {
    recorder_.start(head);
  } else {
    recorder_.resume(head, state);
  }
  tape_ = std::move(tape);
}

void Journal::show(ByteView records) {
  if (tape_) tape_->add(records);
}

void Journal::end_tick(Broadcast& broadcast, bool now) {
  if (tape_ && (now ? tape_->has_records() : broadcast.frame() != nullptr))
    recorder_.packet(tape_->packet(broadcast));
}

void Journal::hold() {
  Bytes records = recorder_.take();
  if (held_.after_loss || held_.records.size() + records.size() > kMaxHeldBytes) {
    held_ = {.after_loss = true};
  } else {
    held_.records.insert(held_.records.end(), records.begin(), records.end());
  }
}

Take Journal::take() {
  if (held_.records.empty() && !held_.after_loss) return {recorder_.take()};
  hold();
  return std::exchange(held_, {});
}

void Journal::checkpoint(RoomCheckpoint room) { saved_ = archive_.save(std::move(room), take()); }

void Journal::finish(RoomKey room, MatchResult result, std::shared_ptr<const Arena> arena) {
  tape_.reset();
  finished_ = archive_.finish(room, std::move(result), take(), std::move(arena));
}

}  // namespace kerf
