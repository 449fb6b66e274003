#include "server/storage/checkpoint_store.hpp"

#include <array>
#include <charconv>
#include <utility>

#include "server/game/arena_format.hpp"
#include "server/game/mode_registry.hpp"
#include "server/storage/checkpoint_check.hpp"
#include "server/storage/fault.hpp"
#include "server/storage/whole_file.hpp"

namespace kerf {
namespace {

constexpr std::uint64_t kRoomSlots = 2;
// A room saves about once a second, and a kernel writes back within 30 s.
constexpr std::uint64_t kSavesPerSyncedCopy = 30;
// Rooms that open together fall due together. This spreads their syncs over several commits.
constexpr std::size_t kMaxRoutineDrafts = 8;

std::string room_path(RoomKey key, std::string_view ending) {
  return "checkpoints/" + hexadecimal(raw(key)) + "." + std::string{ending};
}

std::string slot_path(RoomKey key, std::uint64_t generation) {
  return room_path(key, std::to_string(generation % kRoomSlots));
}

std::string synced_copy_path(RoomKey key) { return room_path(key, "synced"); }
std::string copy_draft_path(RoomKey key) { return room_path(key, "new"); }

std::array<std::string, 3> checkpoint_paths(RoomKey key) {
  return {slot_path(key, 0), slot_path(key, 1), synced_copy_path(key)};
}

std::string stored_arena_path(std::uint64_t checksum) {
  return "checkpoints/arenas/" + hexadecimal(checksum);
}

/// Each room that has files, and whether a slot is among them.
std::map<RoomKey, bool> rooms_among(const std::vector<DiskEntry>& entries) {
  std::map<RoomKey, bool> rooms;
  for (const DiskEntry& entry : entries) {
    std::uint64_t number = 0;
    std::from_chars(entry.name.data(), entry.name.data() + entry.name.size(), number, 16);
    const RoomKey key{number};
    const std::string path = "checkpoints/" + entry.name;
    if (path == slot_path(key, 0) || path == slot_path(key, 1)) rooms[key] = true;
    if (path == synced_copy_path(key) || path == copy_draft_path(key)) rooms.try_emplace(key, false);
  }
  return rooms;
}

}  // namespace

Recovery CheckpointStore::recover(UnixSeconds now) {
  Recovery recovery;
  std::map<RoomKey, bool> rooms;
  try {
    rooms = rooms_among(disk_.list("checkpoints"));
  } catch (const DiskError& error) {
    recovery.messages.push_back(std::string{"no room is resumed: "} + error.what());
  }
  Arenas arenas;
  for (const auto& [key, has_slot] : rooms) {
    // A room is removed once its slots are, so a copy without them is left over from that.
    if (!has_slot) {
      remove(key);
      continue;
    }
    try {
      recover_room(key, arenas, now, recovery);
    } catch (const DiskError& error) {
      recovery.messages.push_back("room " + hexadecimal(raw(key)) + " is left where it is: " + error.what());
    }
  }
  return recovery;
}

void CheckpointStore::recover_room(RoomKey key, Arenas& arenas, UnixSeconds now, Recovery& recovery) {
  std::vector<std::pair<std::string, CheckpointFile>> files;
  std::string faults;
  std::string unreadable;
  bool newer = false;
  const auto note = [&](const std::string& path, const std::string& fault) {
    faults += path + " " + fault + "; ";
  };
  for (const std::string& path : checkpoint_paths(key)) {
    try {
      const std::optional<Bytes> bytes = read_whole(disk_, path, kMaxCheckpointBytes);
      if (!bytes) continue;
      CheckpointFile file = read_checkpoint(*bytes);
      if (file.room.key == key &&
          (path == synced_copy_path(key) || path == slot_path(key, file.links.generation))) {
        files.emplace_back(path, std::move(file));
      } else {
        note(path, "has another checkpoint's name");
      }
    } catch (const BadFile& error) {
      newer = newer || error.kind() == BadFile::Kind::kNewer;
      note(path, std::string{"is "} + error.what());
    } catch (const DiskError& error) {
      unreadable = error.what();
      note(path, "is unreadable: " + unreadable);
    }
  }
  // An older file will do. With none, the room waits for a start at which the disk can be read.
  if (files.empty() && !unreadable.empty()) throw DiskError{unreadable};
  // Going on from an older file would overwrite the one that a later release can read.
  if (newer) files.clear();
  std::ranges::sort(files, std::greater{}, [](const auto& file) { return file.second.links.generation; });

  for (auto& [path, file] : files) {
    try {
      make_playable(file, arenas);
    } catch (const std::invalid_argument& error) {
      note(path, std::string{"cannot be resumed: "} + error.what());
      continue;
    }
    if (!faults.empty()) {
      recovery.messages.push_back(faults + "room " + file.room.id + " goes on from its other checkpoint");
    }
    rooms_[key] = {.newest = file.links.generation};
    recovery.rooms.push_back(std::move(file.room));
    return;
  }
  recovery.messages.push_back(faults + "the room is set aside in checkpoints/aside");
  ++recovery.set_aside;
  set_aside(key, now);
}

void CheckpointStore::make_playable(CheckpointFile& file, Arenas& arenas) {
  if (find_mode(file.mode) == nullptr) throw std::invalid_argument{"this program has no mode " + file.mode};
  std::shared_ptr<const Arena>& arena = arenas[file.links.arena];
  if (!arena) {
    const std::string path = stored_arena_path(file.links.arena);
    const std::optional<Bytes> bytes = read_whole(disk_, path, std::numeric_limits<std::int32_t>::max());
    if (!bytes || checksum_of(*bytes) != file.links.arena) {
      throw std::invalid_argument{"its arena, " + path + ", is " + (bytes ? "damaged" : "missing")};
    }
    arena = std::make_shared<const Arena>(load_arena(*bytes));
    stored_arenas_.of(arena, [&] { return file.links.arena; });
  }
  file.room.arena = arena;
  check_resumable(file.room);
}

void CheckpointStore::set_aside(RoomKey key, UnixSeconds now) {
  for (const std::string& path : checkpoint_paths(key)) {
    if (!disk_.size(path)) continue;
    const auto target = [&] {
      return "checkpoints/aside/" + std::to_string(now) + path.substr(path.find('/'));
    };
    while (disk_.size(target())) ++now;
    disk_.rename(path, target());
  }
  disk_.remove(copy_draft_path(key));
}

void CheckpointStore::save(const RoomCheckpoint& room, const ReplayPosition& replay, Durability durability) {
  if (durability == Durability::kSynced) {
    // The caller relies on this one, so it must not go to a file that was deleted since the last check.
    forget_deleted_arenas();
    disk_.release(slot_path(room.key, rooms_[room.key].newest + 1));
  }
  const std::uint64_t arena = stored_arenas_.of(room.arena, [&] { return store_arena(*room.arena); });
  Generations& generations = rooms_[room.key];
  write_checkpoint(room, {generations.newest + 1, arena, replay}, file_);
  // After a failure the same slot is tried again, so the sound one is never touched.
  disk_.write(slot_path(room.key, generations.newest + 1), 0, file_);
  ++generations.newest;
  ++generations.saves;

  const bool due = generations.synced == 0 || generations.newest >= generations.synced + kSavesPerSyncedCopy;
  const bool routine = due && drafts_.size() < kMaxRoutineDrafts && !drafts_.contains(room.key);
  if (durability != Durability::kSynced && !routine) return;
  // Until it is written, the draft counts as one that failed.
  std::uint64_t& drafted = drafts_[room.key] = 0;
  write_whole(disk_, copy_draft_path(room.key), file_);
  disk_.begin_sync(copy_draft_path(room.key));
  drafted = generations.newest;
}

std::uint64_t CheckpointStore::store_arena(const Arena& arena) {
  const Bytes bytes = save_arena(arena);
  const std::uint64_t checksum = checksum_of(bytes);
  const std::string path = stored_arena_path(checksum);
  if (read_whole(disk_, path, bytes.size() + 1) != bytes) {
    replace_whole(disk_, "checkpoints/arenas/.new", path, bytes);
  }
  disk_.sync_folder("checkpoints/arenas");
  return checksum;
}

bool CheckpointStore::forget_deleted_arenas() {
  return stored_arenas_.forget_if(
             [&](std::uint64_t checksum) { return !disk_.size(stored_arena_path(checksum)); }) > 0;
}

// A write to an open file succeeds after the file is deleted, so only a look at the folder can tell.
bool CheckpointStore::check_files() {
  std::set<std::string> paths;
  const std::unique_ptr<FolderReader> folder = disk_.open_folder("checkpoints");
  while (const std::optional<std::string> name = folder->next()) paths.insert("checkpoints/" + *name);
  bool deleted = forget_deleted_arenas();
  for (auto& [key, room] : rooms_) {
    const bool missing = (room.saves > 0 && !paths.contains(slot_path(key, room.newest))) ||
                         (room.saves > 1 && !paths.contains(slot_path(key, room.newest - 1))) ||
                         (room.synced > 0 && !paths.contains(synced_copy_path(key)));
    if (!missing || removed_.contains(key)) continue;
    for (const std::string& path : checkpoint_paths(key)) disk_.release(path);
    room = {.newest = room.newest};
    deleted = true;
  }
  return deleted;
}

void CheckpointStore::remove(RoomKey key) { removed_.insert(key); }

RoomFaults CheckpointStore::commit() {
  const std::map<RoomKey, std::uint64_t> drafts = std::exchange(drafts_, {});
  RoomFaults faults;
  std::vector<RoomKey> changed;
  const auto change = [&](RoomKey key, auto work) {
    if (std::string fault = fault_of(work); !fault.empty()) {
      faults.emplace(key, std::move(fault));
    } else {
      changed.push_back(key);
    }
  };
  for (const auto& draft : drafts) {
    const RoomKey key = draft.first;
    if (removed_.contains(key)) continue;
    change(key, [&] {
      if (draft.second == 0) throw DiskError{"cannot write " + copy_draft_path(key)};
      disk_.sync(copy_draft_path(key));
      disk_.rename(copy_draft_path(key), synced_copy_path(key));
    });
  }
  for (const RoomKey key : removed_) {
    change(key, [&] {
      // The older slot goes first, so that a crash in between cannot take the room back in time.
      const std::uint64_t newest = rooms_[key].newest;
      disk_.release(slot_path(key, newest));
      disk_.remove(slot_path(key, newest + 1));
      disk_.remove(slot_path(key, newest));
    });
  }
  if (changed.empty()) return faults;

  const std::string folder_fault = fault_of([&] { disk_.sync_folder("checkpoints"); });
  for (const RoomKey key : changed) {
    if (!folder_fault.empty()) {
      faults.emplace(key, folder_fault);
    } else if (removed_.erase(key) == 0) {
      rooms_[key].synced = drafts.at(key);
    } else {
      rooms_.erase(key);
      // Without the slots these mean nothing. If they stay, the next start removes them.
      fault_of([&] {
        disk_.remove(synced_copy_path(key));
        disk_.remove(copy_draft_path(key));
      });
    }
  }
  return faults;
}

}  // namespace kerf
