#include "server/storage/live_replays.hpp"

#include <utility>

#include "server/replay/records.hpp"
#include "server/storage/fault.hpp"
#include "server/storage/replay_file.hpp"

namespace kerf {
namespace {

constexpr std::size_t kMaxClosedReplays = 1024;  // That still wait for the disk.
constexpr std::size_t kMaxRetriedReplays = 64;   // That one call syncs.
constexpr std::size_t kKeptWaitingBytes = 32 << 10;

/// The end of the last sound block of records that lies within `most` bytes, or of a break after one.
ReplayPosition last_sound_position(const ReplaySource& source, std::uint64_t most) {
  ReplayPosition sound;
  try {
    BlockReader reader{source};
    while (const std::optional<Block> block = reader.next()) {
      if (reader.position().size > most || block->kind == BlockKind::kResult) break;
      if (block->kind != BlockKind::kArena) sound = reader.position();
    }
  } catch (const BadFile&) {
    return sound;
  }
  return sound;
}

}  // namespace

void LiveReplays::hold(const RoomCheckpoint& room) {
  if (room.replay == ReplayPosition{}) return;
  replays_.try_emplace(room.match, Replay{.path = replay_path(room.match),
                                          .room = room.key,
                                          .written = room.replay,
                                          .position = room.replay,
                                          .suspect = true});
}

std::string LiveReplays::flush(std::string_view match) {
  const auto at = replays_.find(match);
  return at == replays_.end() ? "" : flush(at);
}

std::string LiveReplays::append(std::string_view match, ByteView chunk,
                                const std::shared_ptr<const Arena>& arena, std::optional<RoomKey> room) {
  auto at = replays_.find(match);
  const bool starts = !chunk.empty() && chunk.front() == raw(RecordKind::kStart);
  if (starts && arena && (at == replays_.end() || !at->second.has_last_chunk)) at = begin(match, arena);
  if (at == replays_.end()) return chunk.empty() ? "" : replay_path(match) + " is not being recorded";

  Replay& replay = at->second;
  const ReplayPosition before = replay.position;
  const std::size_t waited = replay.waiting.size();
  const bool appends = !chunk.empty() && !replay.has_last_chunk && !before.broken_off;
  replay.has_last_chunk = replay.has_last_chunk || !room;
  replay.room = room.value_or(replay.room);
  if (appends && chunk.size() > kMaxBlockBytes) {
    break_off(match, "one stretch of it was too large");
    return replay.path + " is broken off: one stretch of it was too large";
  }
  if (appends) put(replay, BlockKind::kRecords, chunk);
  if (!replay.dirty || replay.closed) return {};

  std::string fault = flush(at);
  if (fault.empty() || !appends || replay.position.broken_off ||
      (replay.waiting.size() <= Store::kMaxBacklog && backlog_ <= Store::kMaxTotalBacklog)) {
    return fault;
  }
  keep_waiting(replay, waited);
  replay.position = before;
  break_off(match, "the disk did not take it");
  return fault + "; too much waits, so the replay is broken off";
}

LiveReplays::Replays::iterator LiveReplays::begin(std::string_view match,
                                                  const std::shared_ptr<const Arena>& arena) {
  const std::shared_ptr<const Opening>& opening = openings_.of(arena, [&] {
    Opening made;
    made.position = BlockWriter::open(made.bytes);
    writer_.put(made.bytes, made.position, BlockKind::kArena, arena_block(*arena));
    return std::make_shared<const Opening>(std::move(made));
  });
  if (const auto old = replays_.find(match); old != replays_.end()) forget(old);
  return replays_
      .emplace(match, Replay{.path = replay_path(match), .opening = opening, .position = opening->position})
      .first;
}

void LiveReplays::break_off(std::string_view match, std::string_view why) {
  auto at = replays_.find(match);
  if (at == replays_.end()) return;
  Replay& replay = at->second;
  if (replay.position.broken_off || !replay.result.empty()) return;
  if (replay.opening && replay.waiting.empty()) {
    // An arena with no match in it is no replay.
    replay.opening = nullptr;
    replay.position = {.broken_off = true};
  } else {
    put(replay, BlockKind::kBreak, as_view(why));
  }
}

std::string LiveReplays::end(const MatchResult& result) {
  const auto at = replays_.find(result.match);
  if (at == replays_.end()) return {};
  Replay& replay = at->second;
  replay.lacks_result = true;
  if (std::string json = result_json(result); json != replay.result) {
    replay.result = std::move(json);
    replay.cut_back = replay.cut_back && !replay.suspect;
    replay.dirty = true;
  }
  return replay.dirty ? flush(at) : "";
}

std::map<std::string, std::string> LiveReplays::sync() {
  std::map<std::string, std::string> faults;
  const std::set<std::string> matches = std::exchange(unsynced_, {});
  for (const std::string& match : matches) {
    Replay& replay = replays_.at(match);
    std::string fault = replay.position.size == 0 ? "" : fault_of([&] { disk_.sync(replay.path); });
    if (fault.empty()) continue;
    faults.emplace(match, std::move(fault));
    replay.suspect = true;
    replay.cut_back = false;
  }
  // Also for a file that was past saving and is removed: a power cut must not bring that back beside the
  // result.
  const std::string folder_fault = matches.empty() ? "" : fault_of([&] { disk_.sync_folder("replays"); });
  for (const std::string& match : matches) {
    if (!folder_fault.empty()) faults.emplace(match, folder_fault);
    if (faults.contains(match)) replays_.at(match).dirty = true;
  }
  return faults;
}

std::size_t LiveReplays::check_files() {
  std::size_t lost = 0;
  for (auto& [match, replay] : replays_) {
    if (!replay.cut_back || disk_.size(replay.path).value_or(0) >= replay.written.size) continue;
    disk_.release(replay.path);
    replay.cut_back = false;
    replay.dirty = true;
    ++lost;
  }
  return lost;
}

void LiveReplays::close(std::string_view match) {
  const auto at = replays_.find(match);
  if (at == replays_.end() || at->second.closed) return;
  if (at->second.dirty && closed_ < kMaxClosedReplays) {
    at->second.closed = at->second.has_last_chunk = true;
    ++closed_;
  } else {
    forget(at);
  }
}

void LiveReplays::close(RoomKey room) {
  std::vector<std::string> matches;
  for (const auto& [match, replay] : replays_) {
    // One whose last chunk has come is closed when its result is stored.
    if (replay.room == room && !replay.has_last_chunk) matches.push_back(match);
  }
  for (const std::string& match : matches) close(match);
}

std::string LiveReplays::retry() {
  if (closed_ == 0) return {};
  std::string first_fault;
  for (auto at = replays_.begin(); at != replays_.end() && unsynced_.size() < kMaxRetriedReplays; ++at) {
    std::string fault = at->second.closed ? flush(at) : "";
    if (first_fault.empty()) first_fault = std::move(fault);
  }
  const std::map<std::string, std::string> faults = sync();
  for (auto at = replays_.begin(); at != replays_.end();) {
    at = at->second.closed && !at->second.dirty ? forget(at) : std::next(at);
  }
  return first_fault.empty() && !faults.empty() ? faults.begin()->second : first_fault;
}

ReplayPosition LiveReplays::position_of(std::string_view match) const {
  const auto at = replays_.find(match);
  return at == replays_.end() ? ReplayPosition{} : at->second.position;
}

void LiveReplays::put(Replay& replay, BlockKind kind, ByteView content) {
  backlog_ -= replay.waiting.size();
  writer_.put(replay.waiting, replay.position, kind, content);
  backlog_ += replay.waiting.size();
  replay.dirty = true;
}

void LiveReplays::keep_waiting(Replay& replay, std::size_t bytes) {
  backlog_ -= replay.waiting.size() - bytes;
  replay.waiting.resize(bytes);
  if (replay.waiting.capacity() > kKeptWaitingBytes) replay.waiting.shrink_to_fit();
}

std::string LiveReplays::flush(Replays::iterator at) {
  Replay& replay = at->second;
  replay.dirty = true;
  try {
    if (!replay.lacks_result && has_result_(at->first)) {
      // After a power cut a checkpoint can be older than a result. That match's replay is final.
      keep_waiting(replay, 0);
      replay.position = {.broken_off = true};
      replay.dirty = false;
      return {};
    }
    replay.lacks_result = true;
    std::string loss = replay.cut_back ? "" : cut_back(replay);
    write_out(replay);
    if (!replay.result.empty()) unsynced_.insert(at->first);
    replay.dirty = false;
    return loss;
  } catch (const std::runtime_error& error) {
    free_space(replay);
    return error.what();
  }
}

std::string LiveReplays::cut_back(Replay& replay) {
  const bool exists = disk_.size(replay.path).has_value();
  ReplayPosition sound;
  if (exists && replay.written.size > 0) {
    const ReplaySource source = open_replay(disk_, replay.path);
    const bool rewrites = replay.suspect && !replay.result.empty();
    sound = !rewrites && checksum_before(source, replay.written.size) == replay.written.checksum
                ? replay.written
                : last_sound_position(source, replay.written.size);
    if (rewrites) write_again(replay, sound.size);
  }
  if (sound.size > 0) {
    disk_.truncate(replay.path, sound.size);
  } else if (exists) {
    disk_.remove(replay.path);
  }
  replay.cut_back = true;
  if (sound.size == replay.written.size && sound.checksum == replay.written.checksum) return {};

  keep_waiting(replay, 0);
  replay.position = replay.written = sound;
  if (sound.size > 0 && !sound.broken_off) {
    put(replay, BlockKind::kBreak, as_view("the disk lost what came after this"));
  }
  replay.position.broken_off = true;
  return replay.path + " lacks some of what was written to it, so it is broken off";
}

// When a sync fails, Linux marks the pages as clean. They still read back, and the next sync succeeds, though
// the disk does not have them. Writing them again is the only way to have them written back.
void LiveReplays::write_again(const Replay& replay, std::uint64_t size) {
  constexpr std::uint64_t kPieceBytes = 1 << 20;
  for (std::uint64_t at = 0; at < size; at += kPieceBytes) {
    disk_.write(replay.path, at, disk_.read(replay.path, at, std::min(kPieceBytes, size - at)));
  }
}

void LiveReplays::write_out(Replay& replay) {
  if (replay.position.size == 0) return;
  if (replay.opening) disk_.write(replay.path, 0, replay.opening->bytes);
  if (!replay.waiting.empty()) {
    disk_.write(replay.path, replay.position.size - replay.waiting.size(), replay.waiting);
  }
  replay.opening = nullptr;
  replay.written = replay.position;
  keep_waiting(replay, 0);
  if (replay.result.empty()) return;

  ReplayPosition end = replay.position;
  if (!end.broken_off) {
    Bytes block;
    writer_.put(block, end, BlockKind::kResult, as_view(replay.result));
    disk_.truncate(replay.path, replay.position.size);
    disk_.write(replay.path, replay.position.size, block);
  }
  disk_.begin_sync(replay.path);
}

// Half a block is of no use, and on a full disk a result may need its space.
void LiveReplays::free_space(const Replay& replay) {
  if (!replay.cut_back) return;
  try {
    if (replay.written.size == 0) {
      disk_.remove(replay.path);
    } else if (!replay.waiting.empty()) {
      disk_.truncate(replay.path, replay.written.size);
    }
  } catch (const DiskError&) {
    return;  // The next try writes the same bytes over it.
  }
}

LiveReplays::Replays::iterator LiveReplays::forget(Replays::iterator at) {
  backlog_ -= at->second.waiting.size();
  closed_ -= at->second.closed ? 1 : 0;
  disk_.release(at->second.path);
  unsynced_.erase(at->first);
  return replays_.erase(at);
}

}  // namespace kerf
