#include "server/host/room/journal.hpp"

namespace kerf::host {

void Journal::begin(const SegmentHead& head, ByteView state, SpectatorStreamWriter stream) {
  if (state.empty()) {
    recorder_.start(head);
  } else {
    recorder_.resume(head, state);
  }
  stream_ = std::move(stream);
}

void Journal::show(ByteView records) {
  if (stream_) stream_->add(records);
}

void Journal::end_tick(Broadcast& broadcast, bool now) {
  if (stream_ && (now ? stream_->has_records() : broadcast.snapshot() != nullptr))
    recorder_.packet(stream_->packet(broadcast));
}

void Journal::hold() {
  Bytes records = recorder_.take();
  if (held_.after_loss || held_.records.size() + records.size() > kMaxHeldBytes) {
    held_ = {.after_loss = true};
  } else {
    held_.records.insert(held_.records.end(), records.begin(), records.end());
  }
}

ReplayChunk Journal::take() {
  if (held_.records.empty() && !held_.after_loss) return {recorder_.take()};
  hold();
  return std::exchange(held_, {});
}

void Journal::checkpoint(RoomCheckpoint room) { saved_ = storage_.save(std::move(room), take()); }

void Journal::finish(RoomKey room, MatchResult result, std::shared_ptr<const Arena> arena) {
  stream_.reset();
  finished_ = storage_.finish(room, std::move(result), take(), std::move(arena));
}

}  // namespace kerf::host
