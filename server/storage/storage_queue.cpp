#include "server/storage/storage_queue.hpp"

#include <utility>

#include "server/storage/match_id.hpp"

namespace kerf {
namespace {

constexpr std::chrono::seconds kRetryPeriod{1};
constexpr std::chrono::seconds kPrunePeriod{60};
constexpr std::chrono::seconds kComplaintPeriod{10};  // Hundreds of rooms fail alike, every second.

StorageReceipt new_receipt() { return std::make_shared<std::atomic<Storage>>(Storage::kPending); }

}  // namespace

StorageQueue::StorageQueue(Disk& disk, Retention retention, Logger log, std::function<void()> hurry)
    : store_{disk}, retention_{retention}, log_{std::move(log)}, hurry_{std::move(hurry)} {}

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
  for (std::uint32_t round = checkpoint.round;; ++round) {
    Attempt<std::optional<StoredResult>> found = store_.result(match_id_of(checkpoint.secret, round));
    if (!found.fault.empty()) {
      stats_.rooms_set_aside.add();
      log_({LogLevel::kError, "not resumed, since its result cannot be read: " + found.fault, checkpoint.id});
      return std::nullopt;
    }
    if (!found.value) break;
    latest = std::move(found.value->result);
  }
  if (latest && (latest->ending == Ending::kClosed || latest->ending == Ending::kError)) {
    store_.remove_room(checkpoint.key);
    return std::nullopt;
  }
  if (!latest && !checkpoint.state.empty()) note(FileKind::kReplay, store_.resume_replay(checkpoint));
  return RecoveredRoom{std::move(checkpoint), std::move(latest)};
}

ReplayChunk StorageQueue::admitted(ReplayChunk take) {
  if (queued_bytes_.load() + take.records.size() > kMaxQueuedBytes) return {.after_loss = true};
  queued_bytes_ += take.records.size();
  return take;
}

void StorageQueue::unload(const std::string& match, const ReplayChunk& take) {
  queued_bytes_ -= take.records.size();
  if (!take.after_loss) return;
  store_.break_off_replay(match, "the disk could not keep up");
  note(FileKind::kReplay, "the disk could not keep up with match " + match);
}

StorageReceipt StorageQueue::save(RoomCheckpoint checkpoint, ReplayChunk take, Durability durability) {
  StorageReceipt receipt = new_receipt();
  jobs_.post([this, receipt, durability, room = std::move(checkpoint), load = admitted(std::move(take))] {
    unload(room.match, load);
    const SaveFaults faults = store_.save(room, load.records, durability);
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

StorageReceipt StorageQueue::finish(RoomKey room, MatchResult result, ReplayChunk take,
                                    std::shared_ptr<const Arena> arena) {
  StorageReceipt receipt = new_receipt();
  jobs_.post([this, waiting = Waiting{room, std::move(result), std::move(arena), receipt,
                                      admitted(std::move(take))}]() mutable {
    const bool has_earlier = std::ranges::find(waiting_, waiting.room, &Waiting::room) != waiting_.end();
    if (!has_earlier && try_to_store(waiting)) return;
    *waiting.receipt = Storage::kFailed;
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
    if (last != waiting_.rend()) {
      last->removal = receipt;
      *receipt = Storage::kFailed;
    } else {
      remove_room(room, receipt);
    }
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
  const auto answer = [&](const std::pair<RoomKey, StorageReceipt>& request) {
    const bool stored = !faults.contains(request.first);
    *request.second = stored ? Storage::kStored : Storage::kFailed;
    return stored;
  };
  std::ranges::for_each(std::exchange(syncs_, {}), answer);
  std::erase_if(removals_, answer);
}

bool StorageQueue::read(std::function<void(Store&)> job) {
  if (queued_reads_.load() >= kMaxQueuedReads) return false;
  ++queued_reads_;
  jobs_.post([this, job = std::move(job)] {
    --queued_reads_;
    job(store_);
  });
  hurry_();
  return true;
}

bool StorageQueue::try_to_store(Waiting& waiting) {
  const ReplayChunk take = std::exchange(waiting.take, {});
  unload(waiting.result.match, take);
  const FinishFaults faults = store_.finish(waiting.result, take.records, waiting.arena);
  note(FileKind::kReplay, faults.replay);
  note(FileKind::kResult, faults.result);
  const bool stored = faults.result.empty();
  if (stored) stats_.results.add();
  if (stored && waiting.removal) remove_room(waiting.room, waiting.removal);
  *waiting.receipt = stored ? Storage::kStored : Storage::kFailed;
  return stored;
}

void StorageQueue::store_waiting() {
  while (!waiting_.empty() && try_to_store(waiting_.front())) waiting_.pop_front();
}

void StorageQueue::give_up_on_oldest() {
  const Waiting& oldest = waiting_.front();
  queued_bytes_ -= oldest.take.records.size();
  log_({LogLevel::kError, "this result could not be stored: " + result_json(oldest.result),
        oldest.result.room});
  waiting_.pop_front();
}

void StorageQueue::work(Instant now, UnixSeconds date) {
  now_ = now;
  jobs_.take_all([](const std::function<void()>& job) { job(); });
  if (now >= retry_at_) {
    retry_at_ = now + kRetryPeriod;
    store_waiting();
    note(FileKind::kReplay, store_.retry());
  }
  commit_rooms();
  if (now >= prune_at_) {
    prune_at_ = now + kPrunePeriod;
    prune(date);
  }
  stats_.results_waiting.set(waiting_.size());
}

void StorageQueue::close(Instant now, UnixSeconds date) {
  retry_at_ = now;
  work(now, date);
  while (!waiting_.empty()) give_up_on_oldest();
}

void StorageQueue::prune(UnixSeconds date) {
  const Attempt<Pruned> pruned = store_.prune(retention_, date);
  note(FileKind::kReplay, pruned.fault);
  stats_.replay_bytes.set(pruned.value.bytes_kept);
  stats_.replays_pruned.add(pruned.value.replays);
  if (pruned.value.replays > 0)
    log_({LogLevel::kDebug, "pruned " + std::to_string(pruned.value.replays) + " replays"});
}

void StorageQueue::note(FileKind kind, const std::string& fault) {
  if (fault.empty()) return;
  stats_.failures.at(raw(kind)).add();
  Instant& quiet_until = quiet_until_.at(raw(kind));
  if (now_ < quiet_until) return;
  quiet_until = now_ + kComplaintPeriod;
  log_({LogLevel::kError, std::string{kFileKindNames.at(raw(kind))} + "s are not being stored: " + fault});
}

}  // namespace kerf
