#include "server/storage/store.hpp"

#include "server/replay/records.hpp"
#include "server/storage/checkpoint_store.hpp"
#include "server/storage/fault.hpp"
#include "server/storage/live_replays.hpp"
#include "server/storage/replay_file.hpp"
#include "server/storage/result_store.hpp"

namespace kerf {
namespace {

constexpr const char* kNotAMatch = "a match's id is 26 digits and small letters";

std::string pin_path(std::string_view match) { return "pins/" + std::string{match}; }

void append_packets(Bytes& out, ByteView take) {
  for (ByteReader reader{take}; reader.left() > 0;) {
    const RawRecord record = read_raw_record(reader);
    if (record.kind != RecordKind::kPacket) continue;
    put_word(out, static_cast<std::uint32_t>(record.body.size()));
    put_bytes(out, record.body);
  }
}

ReplayPiece stream_piece(const ReplaySource& source, std::uint64_t from, std::size_t about) {
  ReplayPiece piece{.file_size = source.size};
  try {
    BlockReader reader{source, from};
    while (const std::optional<Block> block = reader.next()) {
      if (block->kind != BlockKind::kRecords) continue;
      append_packets(piece.bytes, block->content);
      if (piece.bytes.size() <= about) continue;
      piece.next = reader.place().size;
      break;
    }
  } catch (const BadFile& error) {
    if (error.kind() != BadFile::Kind::kCutOff) throw;
  }
  return piece;
}

}  // namespace

struct Store::Parts {
  Disk& disk;
  CheckpointStore checkpoints{disk};
  LiveReplays replays{disk};
  ResultStore results{disk};

  bool has_replay(std::string_view match) {
    return is_match_id(match) && !replays.has(match) && disk.size(replay_path(match));
  }

  template <typename Read>
  Attempt<std::optional<ReplayPiece>> piece_of(std::string_view match, Read read) {
    return attempt([&]() -> std::optional<ReplayPiece> {
      if (!has_replay(match)) return std::nullopt;
      try {
        return read(open_replay(disk, replay_path(match)));
      } catch (const BadFile& error) {
        throw BadFile{error.kind(), replay_path(match) + " is " + error.what()};
      }
    });
  }
};

Store::Store(Disk& disk) : parts_{new Parts{disk}} {}
Store::~Store() = default;

Recovery Store::recover(UnixSeconds now) {
  Recovery recovery = parts_->checkpoints.recover(now);
  for (const RoomCheckpoint& room : recovery.rooms) {
    if (!attempt([&] { return parts_->results.has(room.match); }).value) parts_->replays.hold(room);
  }
  return recovery;
}

std::string Store::resume_replay(const RoomCheckpoint& checkpoint) {
  return parts_->replays.flush(checkpoint.match);
}

SaveFaults Store::save(const RoomCheckpoint& checkpoint, ByteView recorded, Durability durability) {
  if (!is_match_id(checkpoint.match)) return {kNotAMatch};
  SaveFaults faults{.replay =
                        parts_->replays.append(checkpoint.match, recorded, checkpoint.arena, checkpoint.key)};
  faults.checkpoint = fault_of(
      [&] { parts_->checkpoints.save(checkpoint, parts_->replays.place_of(checkpoint.match), durability); });
  return faults;
}

void Store::break_off_replay(std::string_view match, std::string_view why) {
  parts_->replays.break_off(match, why);
}

FinishFaults Store::finish(const MatchResult& result, ByteView recorded,
                           const std::shared_ptr<const Arena>& arena) {
  if (!is_match_id(result.match)) return {kNotAMatch};
  FinishFaults faults{.replay = parts_->replays.append(result.match, recorded, arena, std::nullopt)};
  faults.result = fault_of([&] {
    if (parts_->results.has(result.match)) {
      faults.replay.clear();
    } else {
      std::string fault = parts_->replays.end(result);
      if (!fault.empty()) faults.replay = std::move(fault);
      parts_->results.put(result);
    }
    parts_->replays.close(result.match);
  });
  return faults;
}

void Store::remove_room(RoomKey key) {
  parts_->replays.close(key);
  parts_->checkpoints.remove(key);
}

RoomFaults Store::commit_rooms() { return parts_->checkpoints.commit(); }

std::string Store::retry() { return parts_->replays.retry(); }

std::size_t Store::backlog() const { return parts_->replays.backlog(); }

Attempt<std::optional<StoredResult>> Store::result(std::string_view match) {
  return attempt([&] { return is_match_id(match) ? parts_->results.find(match) : std::nullopt; });
}

Attempt<ResultPage> Store::results_after(std::uint64_t cursor, std::size_t limit) {
  Attempt<ResultPage> page = attempt([&] { return parts_->results.after(cursor, limit); });
  if (!page.fault.empty()) page.value.cursor = cursor;
  return page;
}

Attempt<std::vector<StoredResult>> Store::recent_results(std::size_t limit) {
  return attempt([&] { return parts_->results.recent(limit); });
}

bool Store::has_replay(std::string_view match) {
  return attempt([&] { return parts_->has_replay(match); }).value;
}

Attempt<std::optional<ReplayPiece>> Store::read_replay(std::string_view match, std::uint64_t from,
                                                       std::size_t most) {
  return parts_->piece_of(match, [&](const ReplaySource& source) {
    ReplayPiece piece{.bytes = source.read(from, most), .file_size = source.size};
    if (!piece.bytes.empty() && from + piece.bytes.size() < source.size)
      piece.next = from + piece.bytes.size();
    return piece;
  });
}

Attempt<std::optional<ReplayPiece>> Store::read_stream(std::string_view match, std::uint64_t from,
                                                       std::size_t about) {
  return parts_->piece_of(match,
                          [&](const ReplaySource& source) { return stream_piece(source, from, about); });
}

Attempt<bool> Store::pin(std::string_view match, bool pinned) {
  return attempt([&] {
    if (!parts_->replays.has(match) && !parts_->has_replay(match)) return false;
    Disk& disk = parts_->disk;
    if (pinned) {
      disk.write(pin_path(match), 0, {});
      disk.release(pin_path(match));
    } else {
      disk.remove(pin_path(match));
    }
    disk.sync_folder("pins");
    return true;
  });
}

Attempt<Pruned> Store::prune(const Retention& retention, UnixSeconds now) {
  Attempt<Pruned> outcome;
  Pruned& pruned = outcome.value;
  Disk& disk = parts_->disk;
  outcome.fault = fault_of([&] {
    const auto match_of = [](const DiskEntry& file) { return file.name.substr(0, file.name.find('.')); };
    std::vector<DiskEntry> files = disk.list("replays");
    std::erase_if(files, [&](const DiskEntry& file) {
      return !is_match_id(match_of(file)) || file.name != match_of(file) + ".kerf";
    });
    std::ranges::sort(files, {}, [](const DiskEntry& file) { return std::tie(file.modified, file.name); });
    for (const DiskEntry& file : files) pruned.bytes_kept += file.size;

    for (const DiskEntry& file : files) {
      const bool too_old = retention.max_age > 0 && file.modified < now - retention.max_age;
      const bool too_much = retention.max_bytes > 0 && pruned.bytes_kept > retention.max_bytes;
      if (!too_old && !too_much) break;
      const std::string match = match_of(file);
      if (parts_->replays.has(match) || disk.size(pin_path(match))) continue;
      disk.remove(replay_path(match));
      ++pruned.replays;
      pruned.bytes += file.size;
      pruned.bytes_kept -= file.size;
    }
  });
  return outcome;
}

}  // namespace kerf
