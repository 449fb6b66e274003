// What one room hands to the storage queue: its replay as it grows, its checkpoints and its results.
#pragma once

#include "server/host/replication/spectator_stream_writer.hpp"
#include "server/replay/recorder.hpp"
#include "server/storage/storage_queue.hpp"

namespace kerf::host {

class Journal {
 public:
  /// How much of a replay a room holds while it cannot checkpoint: minutes of a busy match.
  static constexpr std::size_t kMaxHeldBytes = 4 << 20;

  /// `storage` is borrowed.
  explicit Journal(StorageQueue& storage) : storage_{storage} {}

  /// Opens a segment. `state` is what the match was restored from, or empty at its start.
  void begin(const SegmentHead& head, ByteView state, SpectatorStreamWriter stream);
  /// Null outside a segment.
  [[nodiscard]] ReplayRecorder* recorder() { return stream_ ? &recorder_ : nullptr; }
  /// Adds records to the spectator's stream.
  void show(ByteView records);
  /// Writes down the spectator's packet, if this tick has a snapshot, or if `now` and anything waits.
  void end_tick(Broadcast& broadcast, bool now = false);

  /// Whether the disk has not yet come to the last checkpoint.
  [[nodiscard]] bool disk_is_behind() const { return saved_ && *saved_ == Storage::kPending; }
  /// While a result is not stored, the checkpoint from before it must stand: after a crash, the round then
  /// ends again, and is not lost.
  [[nodiscard]] bool may_checkpoint() const { return result_storage() == Storage::kStored; }
  void checkpoint(RoomCheckpoint room);
  /// In place of a checkpoint: it keeps what the replay has gained within bounds.
  void hold();

  /// Ends the segment.
  void finish(RoomKey room, MatchResult result, std::shared_ptr<const Arena> arena);
  /// Of the last result.
  [[nodiscard]] Storage result_storage() const { return finished_ ? finished_->load() : Storage::kStored; }
  void remove(RoomKey room) { storage_.remove(room); }

 private:
  ReplayChunk take();

  StorageQueue& storage_;
  ReplayRecorder recorder_;
  std::optional<SpectatorStreamWriter> stream_;
  ReplayChunk held_;
  StorageReceipt saved_;
  StorageReceipt finished_;
};

}  // namespace kerf::host
