// Stands between the rooms and the disk, so that no tick waits for it. Rooms post from any thread, and one
// other thread does the work. It has no thread or clock of its own.
#pragma once

#include <atomic>
#include <deque>
#include <functional>

#include "server/base/counter.hpp"
#include "server/base/log.hpp"
#include "server/base/mailbox.hpp"
#include "server/storage/replay_pruning.hpp"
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
  /// How many results share their syncs. Other jobs run between two groups.
  static constexpr std::size_t kMaxResultGroup = 64;
  /// How long the working thread may be stuck while a result waits, before new rooms are refused.
  static constexpr std::chrono::seconds kMaxStall{10};

  /// `disk` is borrowed. `log` is called on the working thread. `hurry` asks for work() soon, from any
  /// thread.
  StorageQueue(Disk& disk, Retention retention, Logger log, std::function<void()> hurry);

  /// Call it once, before work().
  [[nodiscard]] std::vector<RecoveredRoom> recover(UnixSeconds date);

  // Any thread may call these. One room's calls are carried out in order.

  /// The receipt says kStored once the checkpoint is as durable as was asked, or else kFailed. Both are
  /// final.
  StorageReceipt save(RoomCheckpoint checkpoint, ReplayChunk chunk,
                      Durability durability = Durability::kWritten);
  /// The receipt says kFailed while the disk refuses, and kStored once it has the result. Show players the
  /// ranking only then: until then a crash can end the match again, with other scores.
  StorageReceipt finish(RoomKey room, MatchResult result, ReplayChunk chunk,
                        std::shared_ptr<const Arena> arena);
  /// Removes the room's checkpoints, once its results are stored. The receipt says kFailed while the disk
  /// refuses either, and kStored once no crash or power cut can bring the room back.
  StorageReceipt remove(RoomKey room);
  /// Runs `job` on the working thread. False, and it is not run, if too many wait.
  [[nodiscard]] bool read(std::function<void(Store&)> job);
  /// The same, for a job that pages through results. It waits while the index is being checked or rebuilt,
  /// and is dropped if the queue closes first.
  [[nodiscard]] bool read_pages(std::function<void(Store&)> job);
  /// As Store::keep_file.
  void keep_file(std::string name);

  /// Results that were posted and are not stored yet.
  [[nodiscard]] std::size_t unstored_results() const { return unstored_.load(); }
  /// False while the disk refuses a result or has stalled on one, or the reserve for results runs low.
  [[nodiscard]] bool accepts_rooms(Instant now) const;

  /// Call it several times a second. It does one slice of any long work, and asks with `hurry` for the next.
  void work(Instant now, UnixSeconds date);
  /// The last work, which leaves long work undone. A result that still cannot be stored goes to the log.
  /// Gives the number of results that were lost that way since the start.
  std::size_t close(Instant now, UnixSeconds date);

  [[nodiscard]] const StorageStats& stats() const { return stats_; }

 private:
  using ReadJob = std::function<void(Store&)>;
  using RoomReceipt = std::pair<RoomKey, StorageReceipt>;

  /// A result that is not stored yet. It must not overtake an earlier one of its room, or recovery would miss
  /// that.
  struct Waiting {
    RoomKey room{};
    MatchResult result;
    std::shared_ptr<const Arena> arena;
    StorageReceipt receipt;
    ReplayChunk chunk;       // Until the store has been offered it.
    StorageReceipt removal;  // If its room is to be removed once this is stored.
    bool refused = false;    // It waits for the next retry.
    bool stored = false;
  };

  [[nodiscard]] std::optional<RecoveredRoom> recover_room(RoomCheckpoint checkpoint);
  [[nodiscard]] ReplayChunk admit(ReplayChunk chunk);
  void dequeue(const std::string& match, const ReplayChunk& chunk);
  [[nodiscard]] bool post_read(std::atomic<std::size_t>& queued, std::vector<ReadJob>& jobs, ReadJob job);
  void run_reads();

  void retry_results();
  /// Stores one group, and says whether another is ready.
  bool store_results();
  void report(Waiting& waiting, const FinishFaults& faults);
  void give_up_on_oldest();
  void log_as_lost(const MatchResult& result);
  void remove_room(RoomKey room, StorageReceipt receipt);
  void commit_rooms();

  // Each does one slice, and says whether another is ready.
  bool advance_results();
  bool advance_pruning();
  void note(FileKind kind, const std::string& fault, std::string_view effect = "are not being stored");

  Disk& disk_;
  Retention retention_;
  Logger log_;
  std::function<void()> hurry_;
  Store store_{disk_, log_};
  AgeClock clock_{disk_, log_};
  Mailbox<std::function<void()>> jobs_;
  std::atomic<std::size_t> queued_bytes_{0};
  std::atomic<std::size_t> queued_reads_{0};
  std::atomic<std::size_t> queued_page_reads_{0};
  std::atomic<std::size_t> unstored_{0};
  std::atomic<bool> reserve_is_low_{false};
  std::atomic<Instant> now_;  // When work() last began.
  StorageStats stats_;

  Instant retry_at_;
  Instant prune_at_;
  std::array<Instant, kFileKindNames.size()> next_complaint_at_{};
  std::deque<Waiting> waiting_;
  std::size_t lost_results_ = 0;
  std::vector<RoomReceipt> syncs_;  // These two wait for commit_rooms.
  std::vector<RoomReceipt> removals_;
  std::vector<ReadJob> reads_;
  std::vector<ReadJob> page_reads_;
  bool results_stalled_ = false;  // The disk refused the last slice, so the next waits for a retry.
  std::optional<ReplayPruning> pruning_;
  bool pruning_logged_ = false;
};

}  // namespace kerf
