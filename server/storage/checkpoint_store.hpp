// The checkpoints folder. A room has two files, which are overwritten in turn, so a write that is torn leaves
// the one before. Arenas are stored apart, once each.
#pragma once

#include <map>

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

 private:
  std::map<std::weak_ptr<const Arena>, Value, std::owner_less<>> values_;
};

class CheckpointStore {
 public:
  explicit CheckpointStore(Disk& disk) : disk_{disk} {}

  Recovery recover(UnixSeconds now);
  /// These two throw DiskError.
  void save(const RoomCheckpoint& room, const ReplayPosition& replay);
  void remove(RoomKey key);

 private:
  using Arenas = std::map<std::uint64_t, std::shared_ptr<const Arena>>;

  void recover_room(RoomKey key, Arenas& arenas, UnixSeconds now, Recovery& recovery);
  void make_playable(CheckpointFile& file, Arenas& arenas);
  void set_aside(RoomKey key, UnixSeconds now);
  std::uint64_t store_arena(const Arena& arena);

  Disk& disk_;
  std::map<RoomKey, std::uint64_t> generations_;  // Of each room's newest sound file.
  ArenaMemo<std::uint64_t> stored_arenas_;
  Bytes file_;
};

}  // namespace kerf
