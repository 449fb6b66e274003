// One pass over the replays folder, in slices. It removes the replays that are too old, and then the oldest
// until the rest fit; never a pinned or a live one.
#pragma once

#include <functional>
#include <map>

#include "server/storage/age_clock.hpp"

namespace kerf {

[[nodiscard]] inline std::string pin_path(std::string_view match) { return "pins/" + std::string{match}; }

/// 0 is no limit.
struct Retention {
  UnixSeconds max_age = 0;
  std::uint64_t max_bytes = 0;
};

struct Pruned {
  std::size_t replays = 0;
  std::uint64_t bytes = 0;
  std::uint64_t bytes_kept = 0;
};

class ReplayPruning {
 public:
  static constexpr std::size_t kFilesPerSlice = 512;
  static constexpr std::size_t kRemovalsPerSlice = 32;

  /// `disk` and `clock` are borrowed.
  ReplayPruning(Disk& disk, const AgeClock& clock, Retention retention,
                std::function<bool(std::string_view)> is_live);

  /// Does one slice, and says whether the pass is over. A DiskError ends it too.
  bool advance();
  [[nodiscard]] const Pruned& pruned() const { return pruned_; }

 private:
  void list_files();
  bool remove_files();

  Disk& disk_;
  const AgeClock& clock_;
  Retention retention_;
  std::function<bool(std::string_view)> is_live_;
  std::unique_ptr<FolderReader> folder_;
  bool listed_ = false;
  std::map<std::pair<UnixSeconds, std::string>, DiskEntry> files_;  // By minus their age, and their match.
  Pruned pruned_;
};

}  // namespace kerf
