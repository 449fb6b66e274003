#include "server/storage/storage_queue.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "server/storage/fault.hpp"
#include "server/storage/match_id.hpp"

namespace kerf {
namespace {

constexpr std::chrono::seconds kRetryPeriod{1};
constexpr std::chrono::seconds kPrunePeriod{60};
constexpr std::chrono::seconds kComplaintPeriod{10};  // Hundreds of rooms fail alike, every second.

// The operator may have deleted a round's result, so recovery looks this far for a later one.
constexpr std::uint32_t kMaxMissingRounds = 8;

StorageReceipt new_receipt() { return std::make_shared<std::atomic<Storage>>(Storage::kPending); }

}  // namespace

StorageQueue::StorageQueue(Disk& disk, Retention retention, Logger log, std::function<void()> hurry)
    : disk_{disk}, retention_{retention}, log_{std::move(log)}, hurry_{std::move(hurry)} {}

std::vector<RecoveredRoom> StorageQueue::recover(UnixSeconds date) {
  Recovery recovery = store_.recover(date);
  for (std::string& message : recovery.messages) log_({LogLevel::kWarning, std::move(message)});
  stats_.rooms_set_aside.add(recovery.set_aside);
  std::vector<RecoveredRoom> rooms;
  for (RoomCheckpoint& checkpoint : recovery.rooms) {
    if (auto room = recover_room(std::move(checkpoint))) rooms.push_back(std::move(*room));
  }
  stats_.rooms_resumed.add(rooms.size());
  return rooms;
}

// Match ids follow from the room's secret, so rounds that ended after the checkpoint are found, and not
// played a second time.
std::optional<RecoveredRoom> StorageQueue::recover_room(RoomCheckpoint checkpoint) {
  std::optional<MatchResult> latest;
  for (std::uint32_t round = checkpoint.round, missing = 0; missing < kMaxMissingRounds; ++round) {
    Attempt<std::optional<StoredResult>> found = store_.result(match_id_of(checkpoint.secret, round));
    if (!found.fault.empty()) {
      stats_.rooms_set_aside.add();
      log_({LogLevel::kError, "not resumed, since its result cannot be read: " + found.fault, checkpoint.id});
      return std::nullopt;
    }
    missing = found.value ? 0 : missing + 1;
    if (found.value) latest = std::move(found.value->result);
  }
  if (latest && (latest->ending == Ending::kClosed || latest->ending == Ending::kError)) {
    store_.remove_room(checkpoint.key);
    return std::nullopt;
  }
  if (!latest && !checkpoint.state.empty()) note(FileKind::kReplay, store_.resume_replay(checkpoint));
  return RecoveredRoom{std::move(checkpoint), std::move(latest)};
}

ReplayChunk StorageQueue::admit(ReplayChunk chunk) {
  if (queued_bytes_.load() + chunk.records.size() > kMaxQueuedBytes) return {.after_loss = true};
  queued_bytes_ += chunk.records.size();
  return chunk;
}

void StorageQueue::dequeue(const std::string& match, const ReplayChunk& chunk) {
  queued_bytes_ -= chunk.records.size();
  if (!chunk.after_loss) return;
  store_.break_off_replay(match, "the disk could not keep up");
  note(FileKind::kReplay, "the disk could not keep up with match " + match);
}

StorageReceipt StorageQueue::save(RoomCheckpoint checkpoint, ReplayChunk chunk, Durability durability) {
  StorageReceipt receipt = new_receipt();
  jobs_.post([this, receipt, durability, room = std::move(checkpoint), queued = admit(std::move(chunk))] {
    dequeue(room.match, queued);
    const SaveFaults faults = store_.save(room, queued.records, durability);
    note(FileKind::kCheckpoint, faults.checkpoint);
    note(FileKind::kReplay, faults.replay);
    if (faults.checkpoint.empty()) stats_.checkpoints.add();
    if (faults.checkpoint.empty() && durability == Durability::kSynced) {
      syncs_.emplace_back(room.key, receipt);
    } else {
      *receipt = faults.checkpoint.empty() ? Storage::kStored : Storage::kFailed;
    }
  });
  if (durability == Durability::kSynced) hurry_();
  return receipt;
}

StorageReceipt StorageQueue::finish(RoomKey room, MatchResult result, ReplayChunk chunk,
                                    std::shared_ptr<const Arena> arena) {
  // The wall clock was set back during the match, so its ticks tell the time.
  if (result.ended_at < result.started_at)
    result.ended_at = result.started_at + result.ticks / kTicksPerSecond;
  StorageReceipt receipt = new_receipt();
  ++unstored_;
  jobs_.post([this, waiting = Waiting{room, std::move(result), std::move(arena), receipt,
                                      admit(std::move(chunk))}]() mutable {
    waiting_.push_back(std::move(waiting));
    if (waiting_.size() > kMaxWaitingResults) give_up_on_oldest();
  });
  hurry_();
  return receipt;
}

StorageReceipt StorageQueue::remove(RoomKey room) {
  StorageReceipt receipt = new_receipt();
  jobs_.post([this, room, receipt] {
    const auto last = std::ranges::find(waiting_.rbegin(), waiting_.rend(), room, &Waiting::room);
    if (last == waiting_.rend()) {
      remove_room(room, receipt);
      return;
    }
    last->removal = receipt;
    *receipt = last->receipt->load();
  });
  hurry_();
  return receipt;
}

void StorageQueue::remove_room(RoomKey room, StorageReceipt receipt) {
  store_.remove_room(room);
  removals_.emplace_back(room, std::move(receipt));
}

void StorageQueue::commit_rooms() {
  const RoomFaults faults = store_.commit_rooms();
  for (const auto& [room, fault] : faults) note(FileKind::kCheckpoint, fault);
  const auto answer = [&](const RoomReceipt& request) {
    const bool stored = !faults.contains(request.first);
    *request.second = stored ? Storage::kStored : Storage::kFailed;
    return stored;
  };
  std::ranges::for_each(std::exchange(syncs_, {}), answer);
  std::erase_if(removals_, answer);
}

bool StorageQueue::read(ReadJob job) { return post_read(queued_reads_, reads_, std::move(job)); }
bool StorageQueue::read_pages(ReadJob job) {
  return post_read(queued_page_reads_, page_reads_, std::move(job));
}

bool StorageQueue::post_read(std::atomic<std::size_t>& queued, std::vector<ReadJob>& jobs, ReadJob job) {
  if (queued.load() >= kMaxQueuedReads) return false;
  ++queued;
  jobs_.post([&jobs, job = std::move(job)]() mutable { jobs.push_back(std::move(job)); });
  hurry_();
  return true;
}

void StorageQueue::run_reads() {
  for (const ReadJob& job : std::exchange(reads_, {})) {
    --queued_reads_;
    job(store_);
  }
  // A page can find that the index needs rebuilding, so the next must ask again. If the disk refuses that
  // work, the job meets the fault and answers with it.
  std::erase_if(page_reads_, [&](const ReadJob& job) {
    if (!store_.can_page_results() && !results_stalled_) return false;
    --queued_page_reads_;
    job(store_);
    return true;
  });
}

void StorageQueue::keep_file(std::string name) {
  jobs_.post([this, name = std::move(name)] { store_.keep_file(name); });
}

bool StorageQueue::accepts_rooms(Instant now) const {
  const bool stalled = unstored_.load() > 0 && now - now_.load() > kMaxStall;
  return stats_.results_waiting.get() == 0 && !reserve_is_low_.load() && !stalled;
}

void StorageQueue::retry_results() {
  for (Waiting& waiting : waiting_) waiting.refused = false;
  results_stalled_ = false;
}

bool StorageQueue::store_results() {
  std::vector<Waiting*> group;
  std::vector<FinishedMatch> matches;
  std::set<RoomKey> rooms;
  for (Waiting& waiting : waiting_) {
    if (group.size() == kMaxResultGroup) break;
    if (!rooms.insert(waiting.room).second || waiting.refused) continue;
    dequeue(waiting.result.match, waiting.chunk);
    group.push_back(&waiting);
    matches.push_back({&waiting.result, waiting.chunk.records, waiting.arena});
  }
  const std::vector<FinishFaults> faults = store_.finish(matches);
  for (std::size_t i = 0; i < group.size(); ++i) report(*group[i], faults[i]);
  const std::size_t stored = std::erase_if(waiting_, [](const Waiting& waiting) { return waiting.stored; });

  // Results behind a refused one of their room wait with it, and all wait once a whole group has been
  // refused.
  const bool hopeless = stored == 0 && group.size() == kMaxResultGroup;
  std::set<RoomKey> refused_rooms;
  std::size_t failed = 0;
  for (Waiting& waiting : waiting_) {
    if (hopeless || waiting.refused || refused_rooms.contains(waiting.room)) {
      refused_rooms.insert(waiting.room);
      waiting.refused = true;
      *waiting.receipt = Storage::kFailed;
      if (waiting.removal) *waiting.removal = Storage::kFailed;
    }
    failed += *waiting.receipt == Storage::kFailed ? 1 : 0;
  }
  stats_.results_waiting.set(failed);
  return !std::ranges::all_of(waiting_, &Waiting::refused);
}

void StorageQueue::report(Waiting& waiting, const FinishFaults& faults) {
  waiting.chunk = {};
  note(FileKind::kReplay, faults.replay);
  note(FileKind::kResult, faults.result);
  waiting.stored = faults.result.empty();
  waiting.refused = !waiting.stored;
  if (waiting.refused) return;
  if (faults.superseded) {
    log_({LogLevel::kError,
          "this match has another result already, which stands: " + result_json(waiting.result),
          waiting.result.room});
  }
  stats_.results.add();
  --unstored_;
  *waiting.receipt = faults.superseded ? Storage::kFailed : Storage::kStored;
  if (waiting.removal) remove_room(waiting.room, waiting.removal);
}

// The room's checkpoint is from before this result, and would end the match again with other scores. A full
// disk can still remove it.
void StorageQueue::give_up_on_oldest() {
  const Waiting& oldest = waiting_.front();
  queued_bytes_ -= oldest.chunk.records.size();
  log_as_lost(oldest.result);
  *oldest.receipt = Storage::kFailed;
  store_.remove_room(oldest.room);
  waiting_.pop_front();
  --unstored_;
}

void StorageQueue::log_as_lost(const MatchResult& result) {
  log_({LogLevel::kError, "this result could not be stored: " + result_json(result), result.room});
  ++lost_results_;
}

void StorageQueue::work(Instant now, UnixSeconds date) {
  now_ = now;
  note(FileKind::kReplay, fault_of([&] { clock_.observe(now, date); }));
  if (now >= retry_at_) {
    retry_at_ = now + kRetryPeriod;
    retry_results();
    note(FileKind::kCheckpoint, store_.check_files());
    note(FileKind::kReplay, store_.retry());
    note(FileKind::kReplay, fault_of([&] { clock_.save_if_due(); }));
  }
  jobs_.take_all([](const std::function<void()>& job) { job(); });
  const bool more_results = store_results();
  commit_rooms();
  run_reads();
  const bool more_indexing = advance_results();
  const bool more_pruning = advance_pruning();
  reserve_is_low_ = store_.reserve_is_low();
  if (more_results || more_indexing || more_pruning || !page_reads_.empty()) hurry_();
}

std::size_t StorageQueue::close(Instant now, UnixSeconds date) {
  now_ = now;
  note(FileKind::kReplay, fault_of([&] { clock_.observe(now, date); }));
  note(FileKind::kCheckpoint, store_.check_files());
  jobs_.take_all([](const std::function<void()>& job) { job(); });
  retry_results();
  while (store_results()) continue;
  while (!waiting_.empty()) give_up_on_oldest();
  note(FileKind::kReplay, store_.retry());
  commit_rooms();
  run_reads();
  advance_results();
  for (const MatchResult& result : store_.results_only_in_memory()) log_as_lost(result);
  note(FileKind::kReplay, fault_of([&] { clock_.save_if_due(); }));
  return lost_results_;
}

bool StorageQueue::advance_results() {
  if (results_stalled_) return false;
  const Attempt<bool> more = store_.advance_results();
  note(FileKind::kResult, more.fault, "are stored, but cannot be filed or indexed yet");
  results_stalled_ = !more.fault.empty();
  return more.value;
}

bool StorageQueue::advance_pruning() {
  if (!pruning_) {
    if (now_.load() < prune_at_) return false;
    pruning_.emplace(disk_, clock_, retention_,
                     [this](std::string_view match) { return store_.replay_is_live(match); });
    pruning_logged_ = false;
  }
  const std::size_t before = pruning_->pruned().replays;
  const Attempt<bool> over = attempt([&] { return pruning_->advance(); });
  const Pruned pruned = pruning_->pruned();
  note(FileKind::kReplay, over.fault);
  stats_.replays_pruned.add(pruned.replays - before);
  if (!over.value && over.fault.empty()) {
    if (pruned.replays > 0 && !std::exchange(pruning_logged_, true))
      log_({LogLevel::kInfo, "pruning replays"});
    return true;
  }
  if (over.value) stats_.replay_bytes.set(pruned.bytes_kept);
  if (pruned.replays > 0) {
    log_({pruning_logged_ ? LogLevel::kInfo : LogLevel::kDebug, "pruned " + std::to_string(pruned.replays) +
                                                                    " replays, " +
                                                                    std::to_string(pruned.bytes) + " bytes"});
  }
  pruning_.reset();
  prune_at_ = now_.load() + kPrunePeriod;
  return false;
}

void StorageQueue::note(FileKind kind, const std::string& fault, std::string_view effect) {
  if (fault.empty()) return;
  stats_.failures.at(raw(kind)).add();
  Instant& next_complaint_at = next_complaint_at_.at(raw(kind));
  if (now_.load() < next_complaint_at) return;
  next_complaint_at = now_.load() + kComplaintPeriod;
  log_({LogLevel::kError,
        std::string{kFileKindNames.at(raw(kind))} + "s " + std::string{effect} + ": " + fault});
}

}  // namespace kerf
