// Stands between the rooms and the disk, so that no tick waits for it. Rooms post from any thread, and one
// other thread does the work. It has no thread or clock of its own.
#pragma once

#include <atomic>
#include <deque>
#include <functional>

#include "kerf/server/host/log.hpp"
#include "kerf/server/host/mailbox.hpp"
#include "kerf/server/host/stats.hpp"
#include "kerf/server/replay/store.hpp"

namespace kerf {

/// A room from the last run.
struct Resumption {
  RoomCheckpoint checkpoint;
  std::optional<MatchResult> result;  // Of its round or a later one. It overrides the checkpoint.
};

/// What a replay gained since it was last handed over.
struct Take {
  Bytes records;
  bool after_loss = false;  // Some before these were dropped.
};

/// How a room learns what became of something that it posted.
using Receipt = std::shared_ptr<std::atomic<Storage>>;

enum class Shelf : std::uint8_t { kCheckpoint, kReplay, kResult };
inline constexpr std::array<std::string_view, 3> kShelfNames{"checkpoint", "replay", "result"};

struct ArchiveStats {
  Count checkpoints;
  Count results;
  std::array<Count, kShelfNames.size()> failures;  // By Shelf.
  Count results_waiting;                           // Now, for a disk that refuses them.
  Count replay_bytes;                              // As of the last pruning.
  Count replays_pruned;
  Count rooms_resumed;
  Count rooms_set_aside;
};

class Archive {
 public:
  /// Replays that wait for a slow disk may take this much, all together. Past it, they are broken off.
  static constexpr std::size_t kMaxQueuedBytes = 64 << 20;
  static constexpr std::size_t kMaxWaitingResults = 20'000;
  static constexpr std::size_t kMaxQueuedReads = 256;

  /// `disk` is borrowed. `log` is called on the working thread. `hurry` asks for work() soon, from any
  /// thread.
  Archive(Disk& disk, Retention retention, Logger log, std::function<void()> hurry);

  /// Call it once, before work().
  [[nodiscard]] std::vector<Resumption> recover(UnixSeconds date);

  // Any thread. They are carried out in order.
  Receipt save(RoomCheckpoint checkpoint, Take take);
  /// The receipt says kFailed while the disk refuses, and kStored once it has the result.
  Receipt finish(RoomKey room, MatchResult result, Take take, std::shared_ptr<const Arena> arena);
  void remove(RoomKey room);
  /// Runs `job` on the working thread. False, and it is not run, if too many wait.
  [[nodiscard]] bool read(std::function<void(Store&)> job);

  /// Call it several times a second.
  void work(Instant now, UnixSeconds date);
  /// The last work. A result that still cannot be stored goes to the log.
  void close(Instant now, UnixSeconds date);

  [[nodiscard]] const ArchiveStats& stats() const { return stats_; }

 private:
  /// A result that the disk has refused, or that must not overtake one: a later round's would hide an earlier
  /// from recovery.
  struct Waiting {
    RoomKey room{};
    MatchResult result;
    std::shared_ptr<const Arena> arena;
    Receipt receipt;
    Take take;                 // Until the store has been offered it.
    bool closes_room = false;  // Its checkpoint goes once this is stored.
  };

  [[nodiscard]] std::optional<Resumption> resumption_of(RoomCheckpoint checkpoint);
  [[nodiscard]] Take admitted(Take take);
  void unload(const std::string& match, const Take& take);
  [[nodiscard]] bool try_to_store(Waiting& waiting);
  void store_waiting();
  void give_up_on_oldest();
  void prune(UnixSeconds date);
  void note(Shelf shelf, const std::string& fault);

  Store store_;
  Retention retention_;
  Logger log_;
  std::function<void()> hurry_;
  Mailbox<std::function<void()>> jobs_;
  std::atomic<std::size_t> queued_bytes_{0};
  std::atomic<std::size_t> queued_reads_{0};
  ArchiveStats stats_;

  Instant now_;
  Instant retry_at_;
  Instant prune_at_;
  std::array<Instant, kShelfNames.size()> quiet_until_{};
  std::deque<Waiting> waiting_;
};

}  // namespace kerf
