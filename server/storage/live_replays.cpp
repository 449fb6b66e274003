#include "server/storage/live_replays.hpp"

#include "server/replay/records.hpp"
#include "server/storage/replay_file.hpp"
#include "server/storage/result_store.hpp"

namespace kerf {
namespace {

constexpr std::size_t kMaxClosedReplays = 1024;  // That still wait for the disk.
constexpr std::size_t kKeptWaitingBytes = 32 << 10;

/// The end of the last sound block of records that lies within `most` bytes, or of a break after one.
ReplayPosition last_sound_place(const ReplaySource& source, std::uint64_t most) {
  ReplayPosition sound;
  try {
    BlockReader reader{source};
    while (const std::optional<Block> block = reader.next()) {
      if (reader.place().size > most || block->kind == BlockKind::kResult) break;
      if (block->kind != BlockKind::kArena) sound = reader.place();
    }
  } catch (const BadFile&) {
    return sound;
  }
  return sound;
}

}  // namespace

void LiveReplays::hold(const RoomCheckpoint& room) {
  if (room.replay == ReplayPosition{}) return;
  replays_.try_emplace(
      room.match,
      Replay{
          .path = replay_path(room.match), .room = room.key, .written = room.replay, .place = room.replay});
}

std::string LiveReplays::flush(std::string_view match) {
  const auto at = replays_.find(match);
  return at == replays_.end() ? "" : flush(at);
}

std::string LiveReplays::append(std::string_view match, ByteView take,
                                const std::shared_ptr<const Arena>& arena, std::optional<RoomKey> room) {
  auto at = replays_.find(match);
  const bool starts = !take.empty() && take.front() == raw(RecordKind::kStart);
  if (starts && arena && (at == replays_.end() || !at->second.last_taken)) at = begin(match, arena);
  if (at == replays_.end()) return take.empty() ? "" : replay_path(match) + " is not being recorded";

  Replay& replay = at->second;
  const ReplayPosition before = replay.place;
  const std::size_t waited = replay.waiting.size();
  const bool takes = !take.empty() && !replay.last_taken && !before.broken_off;
  replay.last_taken = replay.last_taken || !room;
  replay.room = room.value_or(replay.room);
  if (takes && take.size() > kMaxBlockBytes) {
    break_off(match, "one stretch of it was too large");
    return replay.path + " is broken off: one stretch of it was too large";
  }
  if (takes) put(replay, BlockKind::kRecords, take);
  if (!replay.dirty || replay.closed) return {};

  std::string fault = flush(at);
  if (fault.empty() || !takes || replay.place.broken_off ||
      (replay.waiting.size() <= Store::kMaxBacklog && backlog_ <= Store::kMaxTotalBacklog)) {
    return fault;
  }
  keep_waiting(replay, waited);
  replay.place = before;
  break_off(match, "the disk did not take it");
  return fault + "; too much waits, so the replay is broken off";
}

LiveReplays::Replays::iterator LiveReplays::begin(std::string_view match,
                                                  const std::shared_ptr<const Arena>& arena) {
  const std::shared_ptr<const Opening>& opening = openings_.of(arena, [&] {
    Opening made;
    made.place = BlockWriter::open(made.bytes);
    writer_.put(made.bytes, made.place, BlockKind::kArena, arena_block(*arena));
    return std::make_shared<const Opening>(std::move(made));
  });
  if (const auto old = replays_.find(match); old != replays_.end()) forget(old);
  return replays_
      .emplace(match, Replay{.path = replay_path(match), .opening = opening, .place = opening->place})
      .first;
}

void LiveReplays::break_off(std::string_view match, std::string_view why) {
  auto at = replays_.find(match);
  if (at == replays_.end()) return;
  Replay& replay = at->second;
  if (replay.place.broken_off || !replay.result.empty()) return;
  if (replay.opening && replay.waiting.empty()) {
    // An arena with no match in it is no replay.
    replay.opening = nullptr;
    replay.place = {.broken_off = true};
  } else {
    put(replay, BlockKind::kBreak, as_view(why));
  }
}

std::string LiveReplays::end(const MatchResult& result) {
  const auto at = replays_.find(result.match);
  if (at == replays_.end()) return {};
  Replay& replay = at->second;
  replay.unresolved = true;
  if (std::string json = result_json(result); json != replay.result) {
    replay.result = std::move(json);
    replay.dirty = true;
  }
  return replay.dirty ? flush(at) : "";
}

void LiveReplays::close(std::string_view match) {
  const auto at = replays_.find(match);
  if (at == replays_.end() || at->second.closed) return;
  if (at->second.dirty && closed_ < kMaxClosedReplays) {
    at->second.closed = at->second.last_taken = true;
    ++closed_;
  } else {
    forget(at);
  }
}

void LiveReplays::close(RoomKey room) {
  std::vector<std::string> matches;
  for (const auto& [match, replay] : replays_) {
    // One whose last take has come is closed when its result is stored.
    if (replay.room == room && !replay.last_taken) matches.push_back(match);
  }
  for (const std::string& match : matches) close(match);
}

std::string LiveReplays::retry() {
  std::string first_fault;
  for (auto at = replays_.begin(); closed_ > 0 && at != replays_.end();) {
    if (at->second.closed) {
      std::string fault = flush(at);
      if (first_fault.empty()) first_fault = std::move(fault);
    }
    at = at->second.closed && !at->second.dirty ? forget(at) : std::next(at);
  }
  return first_fault;
}

ReplayPosition LiveReplays::place_of(std::string_view match) const {
  const auto at = replays_.find(match);
  return at == replays_.end() ? ReplayPosition{} : at->second.place;
}

void LiveReplays::put(Replay& replay, BlockKind kind, ByteView content) {
  backlog_ -= replay.waiting.size();
  writer_.put(replay.waiting, replay.place, kind, content);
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
    if (!replay.unresolved && disk_.size(result_path(at->first))) {
      // After a power cut a checkpoint can be older than a result. That match's replay is final.
      keep_waiting(replay, 0);
      replay.place = {.broken_off = true};
      replay.dirty = false;
      return {};
    }
    replay.unresolved = true;
    std::string loss = replay.cut_back ? "" : cut_back(replay);
    write_out(replay);
    replay.dirty = false;
    return loss;
  } catch (const DiskError& error) {
    give_back_room(replay);
    return error.what();
  }
}

std::string LiveReplays::cut_back(Replay& replay) {
  const bool exists = disk_.size(replay.path).has_value();
  ReplayPosition sound;
  if (exists && replay.written.size > 0) {
    const ReplaySource source = open_replay(disk_, replay.path);
    sound = checksum_before(source, replay.written.size) == replay.written.checksum
                ? replay.written
                : last_sound_place(source, replay.written.size);
  }
  if (sound.size > 0) {
    disk_.truncate(replay.path, sound.size);
  } else if (exists) {
    disk_.remove(replay.path);
  }
  replay.cut_back = true;
  if (sound.size == replay.written.size && sound.checksum == replay.written.checksum) return {};

  keep_waiting(replay, 0);
  replay.place = replay.written = sound;
  if (sound.size > 0 && !sound.broken_off) {
    put(replay, BlockKind::kBreak, as_view("it had not reached the disk when the server stopped"));
  }
  replay.place.broken_off = true;
  return replay.path + " lacks what came before its checkpoint, so it is broken off";
}

void LiveReplays::write_out(Replay& replay) {
  if (replay.place.size == 0) {
    // Its file was past saving and is removed. A power cut must not bring that back beside the result.
    if (!replay.result.empty()) disk_.sync_folder("replays");
    return;
  }
  if (replay.opening) disk_.write(replay.path, 0, replay.opening->bytes);
  if (!replay.waiting.empty()) {
    disk_.write(replay.path, replay.place.size - replay.waiting.size(), replay.waiting);
  }
  replay.opening = nullptr;
  replay.written = replay.place;
  keep_waiting(replay, 0);
  if (replay.result.empty()) return;

  ReplayPosition end = replay.place;
  if (!end.broken_off) {
    Bytes block;
    writer_.put(block, end, BlockKind::kResult, as_view(replay.result));
    disk_.truncate(replay.path, replay.place.size);
    disk_.write(replay.path, replay.place.size, block);
  }
  disk_.sync(replay.path);
  disk_.sync_folder("replays");
}

// Half a block is of no use, and on a full disk a result may need the room that it takes.
void LiveReplays::give_back_room(const Replay& replay) {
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
  return replays_.erase(at);
}

}  // namespace kerf
