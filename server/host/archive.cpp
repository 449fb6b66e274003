#include "kerf/server/host/archive.hpp"

#include "kerf/server/host/ids.hpp"

namespace kerf {
namespace {

constexpr std::chrono::seconds kRetryPeriod{1};
constexpr std::chrono::seconds kPrunePeriod{60};
constexpr std::chrono::seconds kComplaintPeriod{10};  // Hundreds of rooms fail alike, every second.

Receipt new_receipt() { return std::make_shared<std::atomic<Storage>>(Storage::kPending); }

}  // namespace

Archive::Archive(Disk& disk, Retention retention, Logger log, std::function<void()> hurry)
    : store_{disk}, retention_{retention}, log_{std::move(log)}, hurry_{std::move(hurry)} {}

std::vector<Resumption> Archive::recover(UnixSeconds date) {
  Recovery recovery = store_.recover(date);
  for (std::string& message : recovery.messages) log_({LogLevel::kWarning, std::move(message)});
  stats_.rooms_set_aside.add(recovery.set_aside);
  std::vector<Resumption> rooms;
  for (RoomCheckpoint& checkpoint : recovery.rooms) {
    if (auto room = resumption_of(std::move(checkpoint))) rooms.push_back(std::move(*room));
  }
  stats_.rooms_resumed.add(rooms.size());
  return rooms;
}

// Match ids follow from the room's secret, so rounds that ended after the checkpoint are found, and not
// played a second time.
std::optional<Resumption> Archive::resumption_of(RoomCheckpoint checkpoint) {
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
    note(Shelf::kCheckpoint, store_.remove_room(checkpoint.key));
    return std::nullopt;
  }
  if (!latest && !checkpoint.state.empty()) note(Shelf::kReplay, store_.resume_replay(checkpoint));
  return Resumption{std::move(checkpoint), std::move(latest)};
}

Take Archive::admitted(Take take) {
  if (queued_bytes_.load() + take.records.size() > kMaxQueuedBytes) return {.after_loss = true};
  queued_bytes_ += take.records.size();
  return take;
}

void Archive::unload(const std::string& match, const Take& take) {
  queued_bytes_ -= take.records.size();
  if (!take.after_loss) return;
  store_.break_off_replay(match, "the disk could not keep up");
  note(Shelf::kReplay, "the disk could not keep up with match " + match);
}

Receipt Archive::save(RoomCheckpoint checkpoint, Take take) {
  Receipt receipt = new_receipt();
  jobs_.post([this, receipt, room = std::move(checkpoint), load = admitted(std::move(take))] {
    unload(room.match, load);
    const SaveFaults faults = store_.save(room, load.records);
    note(Shelf::kCheckpoint, faults.checkpoint);
    note(Shelf::kReplay, faults.replay);
    if (faults.checkpoint.empty()) stats_.checkpoints.add();
    *receipt = faults.checkpoint.empty() ? Storage::kStored : Storage::kFailed;
  });
  return receipt;
}

Receipt Archive::finish(MatchResult result, Take take, std::shared_ptr<const Arena> arena) {
  Receipt receipt = new_receipt();
  jobs_.post([this, waiting = Waiting{std::move(result), std::move(arena), receipt},
              load = admitted(std::move(take))] {
    // A room's results are stored in order of round, or a later one would hide an earlier from recovery.
    store_waiting();
    unload(waiting.result->match, load);
    if (try_to_store(waiting, load.records)) return;
    waiting_.push_back(waiting);
    if (waiting_.size() > kMaxWaitingResults) give_up_on_oldest();
  });
  hurry_();
  return receipt;
}

void Archive::remove(RoomKey room) {
  jobs_.post([this, room] {
    waiting_.push_back({.room = room});
    store_waiting();
  });
  hurry_();
}

bool Archive::read(std::function<void(Store&)> job) {
  if (queued_reads_.load() >= kMaxQueuedReads) return false;
  ++queued_reads_;
  jobs_.post([this, job = std::move(job)] {
    --queued_reads_;
    job(store_);
  });
  hurry_();
  return true;
}

bool Archive::try_to_store(const Waiting& waiting, ByteView records) {
  if (!waiting.result) {
    note(Shelf::kCheckpoint, store_.remove_room(waiting.room));
    return true;
  }
  const FinishFaults faults = store_.finish(*waiting.result, records, waiting.arena);
  note(Shelf::kReplay, faults.replay);
  note(Shelf::kResult, faults.result);
  const bool stored = faults.result.empty();
  if (stored) stats_.results.add();
  *waiting.receipt = stored ? Storage::kStored : Storage::kFailed;
  return stored;
}

void Archive::store_waiting() {
  while (!waiting_.empty() && try_to_store(waiting_.front(), {})) waiting_.pop_front();
}

void Archive::give_up_on_oldest() {
  if (const std::optional<MatchResult>& result = waiting_.front().result) {
    log_({LogLevel::kError, "this result could not be stored: " + result_json(*result), result->room});
  }
  waiting_.pop_front();
}

void Archive::work(Instant now, UnixSeconds date) {
  now_ = now;
  jobs_.take_all([](const std::function<void()>& job) { job(); });
  if (now >= retry_at_) {
    retry_at_ = now + kRetryPeriod;
    store_waiting();
    note(Shelf::kReplay, store_.retry());
  }
  if (now >= prune_at_) {
    prune_at_ = now + kPrunePeriod;
    prune(date);
  }
  stats_.results_waiting.set(static_cast<std::uint64_t>(
      std::ranges::count_if(waiting_, [](const Waiting& each) { return each.result.has_value(); })));
}

void Archive::close(Instant now, UnixSeconds date) {
  retry_at_ = now;
  work(now, date);
  while (!waiting_.empty()) give_up_on_oldest();
}

void Archive::prune(UnixSeconds date) {
  const Attempt<Pruned> pruned = store_.prune(retention_, date);
  note(Shelf::kReplay, pruned.fault);
  stats_.replay_bytes.set(pruned.value.bytes_kept);
  stats_.replays_pruned.add(pruned.value.replays);
  if (pruned.value.replays > 0)
    log_({LogLevel::kDebug, "pruned " + std::to_string(pruned.value.replays) + " replays"});
}

void Archive::note(Shelf shelf, const std::string& fault) {
  if (fault.empty()) return;
  stats_.failures.at(raw(shelf)).add();
  Instant& quiet_until = quiet_until_.at(raw(shelf));
  if (now_ < quiet_until) return;
  quiet_until = now_ + kComplaintPeriod;
  log_({LogLevel::kError, std::string{kShelfNames.at(raw(shelf))} + "s are not being stored: " + fault});
}

}  // namespace kerf
