// Stands between the rooms and the disk, so that no tick waits for it. Rooms post from any thread, and one
// other thread does the work. It has no thread or clock of its own.
#pragma once

#include <atomic>
#include <deque>
#include <functional>

#include "server/base/counter.hpp"
#include "server/base/log.hpp"
#include "server/base/mailbox.hpp"
#include "server/storage/store.hpp"

namespace kerf {

/// A room from the last run.
struct RecoveredRoom {
  RoomCheckpoint checkpoint;
  std::optional<MatchResult> result;  // Of its round or a later one. It overrides the checkpoint.
};

/// What a replay gained since it was last handed over.
struct ReplayChunk {
  Bytes records;
  bool after_loss = false;  // Some before these were dropped.
};

/// How a room learns what became of something that it posted.
using StorageReceipt = std::shared_ptr<std::atomic<Storage>>;

enum class FileKind : std::uint8_t { kCheckpoint, kReplay, kResult };
inline constexpr std::array<std::string_view, 3> kFileKindNames{"checkpoint", "replay", "result"};

struct StorageStats {
  Counter checkpoints;
  Counter results;
  std::array<Counter, kFileKindNames.size()> failures;  // By FileKind.
  Counter results_waiting;                              // Now, for a disk that refuses them.
  Counter replay_bytes;                                 // As of the last pruning.
  Counter replays_pruned;
  Counter rooms_resumed;
  Counter rooms_set_aside;
};

class StorageQueue {
 public:
  /// Replays that wait for a slow disk may take this much, all together. Past it, they are broken off.
  static constexpr std::size_t kMaxQueuedBytes = 64 << 20;
  static constexpr std::size_t kMaxWaitingResults = 20'000;
  static constexpr std::size_t kMaxQueuedReads = 256;

  /// `disk` is borrowed. `log` is called on the working thread. `hurry` asks for work() soon, from any
  /// thread.
  StorageQueue(Disk& disk, Retention retention, Logger log, std::function<void()> hurry);

  /// Call it once, before work().
  [[nodiscard]] std::vector<RecoveredRoom> recover(UnixSeconds date);

  // Any thread. They are carried out in order.
  /// The receipt says kStored once the checkpoint is as durable as was asked, or else kFailed. Both are
  /// final.
  StorageReceipt save(RoomCheckpoint checkpoint, ReplayChunk take,
                      Durability durability = Durability::kWritten);
  /// The receipt says kFailed while the disk refuses, and kStored once it has the result.
  StorageReceipt finish(RoomKey room, MatchResult result, ReplayChunk take,
                        std::shared_ptr<const Arena> arena);
  /// Removes the room's checkpoints, once its results are stored. The receipt says kFailed while the disk
  /// refuses either, and kStored once no crash or power cut can bring the room back.
  StorageReceipt remove(RoomKey room);
  /// Runs `job` on the working thread. False, and it is not run, if too many wait.
  [[nodiscard]] bool read(std::function<void(Store&)> job);

  /// Call it several times a second.
  void work(Instant now, UnixSeconds date);
  /// The last work. A result that still cannot be stored goes to the log.
  void close(Instant now, UnixSeconds date);

  [[nodiscard]] const StorageStats& stats() const { return stats_; }

 private:
  /// A result that the disk has refused, or that must not overtake one: a later round's would hide an earlier
  /// from recovery.
  struct Waiting {
    RoomKey room{};
    MatchResult result;
    std::shared_ptr<const Arena> arena;
    StorageReceipt receipt;
    ReplayChunk take;        // Until the store has been offered it.
    StorageReceipt removal;  // If its room is to be removed once this is stored.
  };

  [[nodiscard]] std::optional<RecoveredRoom> recover_room(RoomCheckpoint checkpoint);
  [[nodiscard]] ReplayChunk admitted(ReplayChunk take);
  void unload(const std::string& match, const ReplayChunk& take);
  [[nodiscard]] bool try_to_store(Waiting& waiting);
  void store_waiting();
  void remove_room(RoomKey room, StorageReceipt receipt);
  void commit_rooms();
  void give_up_on_oldest();
  void prune(UnixSeconds date);
  void note(FileKind kind, const std::string& fault);

  Store store_;
  Retention retention_;
  Logger log_;
  std::function<void()> hurry_;
  Mailbox<std::function<void()>> jobs_;
  std::atomic<std::size_t> queued_bytes_{0};
  std::atomic<std::size_t> queued_reads_{0};
  StorageStats stats_;

  Instant now_;
  Instant retry_at_;
  Instant prune_at_;
  std::array<Instant, kFileKindNames.size()> quiet_until_{};
  std::deque<Waiting> waiting_;
  std::vector<std::pair<RoomKey, StorageReceipt>> syncs_;  // These wait for commit_rooms.
  std::vector<std::pair<RoomKey, StorageReceipt>> removals_;
};

}  // namespace kerf
