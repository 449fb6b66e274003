#include "server/storage/checkpoint_store.hpp"

#include <charconv>
#include <set>

#include "server/game/arena_format.hpp"
#include "server/game/mode_registry.hpp"
#include "server/storage/checkpoint_check.hpp"
#include "server/storage/whole_file.hpp"

namespace kerf {
namespace {

constexpr std::uint64_t kRoomSlots = 2;

std::string slot_name(RoomKey key, std::uint64_t generation) {
  return hexadecimal(raw(key)) + "." + std::to_string(generation % kRoomSlots);
}

std::string slot_path(RoomKey key, std::uint64_t generation) {
  return "checkpoints/" + slot_name(key, generation);
}

std::string stored_arena_path(std::uint64_t checksum) {
  return "checkpoints/arenas/" + hexadecimal(checksum);
}

std::set<RoomKey> keys_among(const std::vector<DiskEntry>& entries) {
  std::set<RoomKey> keys;
  for (const DiskEntry& entry : entries) {
    std::uint64_t number = 0;
    std::from_chars(entry.name.data(), entry.name.data() + entry.name.size(), number, 16);
    const RoomKey key{number};
    if (entry.name == slot_name(key, 0) || entry.name == slot_name(key, 1)) keys.insert(key);
  }
  return keys;
}

}  // namespace

Recovery CheckpointStore::recover(UnixSeconds now) {
  Recovery recovery;
  std::set<RoomKey> keys;
  try {
    keys = keys_among(disk_.list("checkpoints"));
  } catch (const DiskError& error) {
    recovery.messages.push_back(std::string{"no room is resumed: "} + error.what());
  }
  Arenas arenas;
  for (const RoomKey key : keys) {
    try {
      recover_room(key, arenas, now, recovery);
    } catch (const DiskError& error) {
      recovery.messages.push_back("room " + hexadecimal(raw(key)) + " is left where it is: " + error.what());
    }
  }
  return recovery;
}

void CheckpointStore::recover_room(RoomKey key, Arenas& arenas, UnixSeconds now, Recovery& recovery) {
  std::vector<CheckpointFile> files;
  std::string faults;
  bool newer = false;
  const auto note = [&](std::uint64_t slot, const std::string& fault) {
    faults += slot_path(key, slot) + " " + fault + "; ";
  };
  for (std::uint64_t slot = 0; slot < kRoomSlots; ++slot) {
    try {
      const std::optional<Bytes> bytes = read_whole(disk_, slot_path(key, slot), kMaxCheckpointBytes);
      if (!bytes) continue;
      CheckpointFile file = read_checkpoint(*bytes);
      if (file.room.key == key && file.links.generation % kRoomSlots == slot) {
        files.push_back(std::move(file));
      } else {
        note(slot, "has another checkpoint's name");
      }
    } catch (const BadFile& error) {
      newer = newer || error.kind() == BadFile::Kind::kNewer;
      note(slot, std::string{"is "} + error.what());
    } catch (const DiskError& error) {
      // An older file will do. With none, the room waits for a start at which the disk can be read.
      if (slot + 1 == kRoomSlots && files.empty()) throw;
      note(slot, std::string{"is unreadable: "} + error.what());
    }
  }
  // Going on from the older file would overwrite the one that a later release can read.
  if (newer) files.clear();
  std::ranges::sort(files, std::greater{}, [](const CheckpointFile& file) { return file.links.generation; });

  for (CheckpointFile& file : files) {
    try {
      make_playable(file, arenas);
    } catch (const std::invalid_argument& error) {
      note(file.links.generation, std::string{"cannot be resumed: "} + error.what());
      continue;
    }
    if (!faults.empty()) {
      recovery.messages.push_back(faults + "room " + file.room.id + " goes on from its other checkpoint");
    }
    generations_[key] = file.links.generation;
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
  for (std::uint64_t slot = 0; slot < kRoomSlots; ++slot) {
    if (!disk_.size(slot_path(key, slot))) continue;
    const auto target = [&] {
      return "checkpoints/aside/" + std::to_string(now) + "/" + slot_name(key, slot);
    };
    while (disk_.size(target())) ++now;
    disk_.rename(slot_path(key, slot), target());
  }
}

void CheckpointStore::save(const RoomCheckpoint& room, const ReplayPosition& replay) {
  const std::uint64_t arena = stored_arenas_.of(room.arena, [&] { return store_arena(*room.arena); });
  std::uint64_t& generation = generations_[room.key];
  write_checkpoint(room, {generation + 1, arena, replay}, file_);
  // After a failure the same file is tried again, so the sound one is never touched.
  disk_.write(slot_path(room.key, generation + 1), 0, file_);
  ++generation;
}

std::uint64_t CheckpointStore::store_arena(const Arena& arena) {
  const Bytes bytes = save_arena(arena);
  const std::uint64_t checksum = checksum_of(bytes);
  const std::string path = stored_arena_path(checksum);
  if (read_whole(disk_, path, bytes.size() + 1) != bytes) {
    const std::string draft = "checkpoints/arenas/.new";
    write_synced(disk_, draft, bytes);
    disk_.rename(draft, path);
  }
  disk_.sync_folder("checkpoints/arenas");
  return checksum;
}

void CheckpointStore::remove(RoomKey key) {
  // The older goes first, so that a crash in between cannot take the room back in time.
  const std::uint64_t newest = generations_[key];
  disk_.release(slot_path(key, newest));
  disk_.remove(slot_path(key, newest + 1));
  disk_.remove(slot_path(key, newest));
  generations_.erase(key);
}

}  // namespace kerf
