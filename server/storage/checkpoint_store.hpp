// The checkpoints folder. A room has two slots, which are overwritten in turn, so a torn write leaves the one
// before. Neither is synced, so a power cut can tear both: a third file, the synced copy, is replaced by
// rename now and then. Arenas are stored apart, once each.
#pragma once

#include <map>
#include <set>

#include "server/storage/checkpoint_format.hpp"
#include "server/storage/store.hpp"

namespace kerf {

/// Something that is made from an arena once, and kept while anyone else holds that arena.
template <typename Value>
class ArenaMemo {
 public:
  template <typename Make>
  const Value& of(const std::shared_ptr<const Arena>& arena, Make make) {
    if (const auto found = values_.find(arena); found != values_.end()) return found->second;
    std::erase_if(values_, [](const auto& entry) { return entry.first.expired(); });
    return values_.emplace(arena, make()).first->second;
  }

  template <typename Test>
  std::size_t forget_if(Test test) {
    return std::erase_if(values_,
                         [&](const auto& entry) { return !entry.first.expired() && test(entry.second); });
  }

 private:
  std::map<std::weak_ptr<const Arena>, Value, std::owner_less<>> values_;
};

class CheckpointStore {
 public:
  explicit CheckpointStore(Disk& disk) : disk_{disk} {}

  Recovery recover(UnixSeconds now);
  /// Throws DiskError.
  void save(const RoomCheckpoint& room, const ReplayPosition& replay, Durability durability);
  void remove(RoomKey key);
  /// As Store::commit_rooms.
  RoomFaults commit();
  /// Looks for files that were deleted, so that the next saves write them again. Says whether any were.
  bool check_files();

 private:
  using Arenas = std::map<std::uint64_t, std::shared_ptr<const Arena>>;

  struct Generations {
    std::uint64_t newest = 0;  // Of the room's newest sound file.
    std::uint64_t synced = 0;  // Of its synced copy; 0 if this process has not written one.
    std::uint64_t saves = 0;   // By this process, since its files were last found missing.
  };

  void recover_room(RoomKey key, Arenas& arenas, UnixSeconds now, Recovery& recovery);
  void make_playable(CheckpointFile& file, Arenas& arenas);
  void set_aside(RoomKey key, UnixSeconds now);
  bool forget_deleted_arenas();
  std::uint64_t store_arena(const Arena& arena);

  Disk& disk_;
  std::map<RoomKey, Generations> rooms_;
  std::map<RoomKey, std::uint64_t> drafts_;  // The generation of each copy that waits for commit().
  std::set<RoomKey> removed_;                // Their files wait for commit().
  ArenaMemo<std::uint64_t> stored_arenas_;
  Bytes file_;
};

}  // namespace kerf
