#include "server/storage/replay_pruning.hpp"

#include "server/storage/match_id.hpp"
#include "server/storage/replay_file.hpp"

namespace kerf {

ReplayPruning::ReplayPruning(Disk& disk, const AgeClock& clock, Retention retention,
                             std::function<bool(std::string_view)> is_live)
    : disk_{disk}, clock_{clock}, retention_{retention}, is_live_{std::move(is_live)} {}

bool ReplayPruning::advance() {
  if (!listed_) list_files();
  return listed_ && remove_files();
}

void ReplayPruning::list_files() {
  if (!folder_) folder_ = disk_.open_folder("replays");
  for (std::size_t count = 0; count < kFilesPerSlice && !listed_; ++count) {
    const std::optional<std::string> name = folder_->next();
    listed_ = !name;
    const std::optional<std::string> match = match_of_file(name.value_or(""), ".kerf");
    const std::optional<DiskEntry> file = match ? disk_.stat(replay_path(*match)) : std::nullopt;
    if (!file) continue;
    files_.emplace(std::pair{-clock_.age_of(file->modified), *match}, *file);
    pruned_.bytes_kept += file->size;
  }
}

bool ReplayPruning::remove_files() {
  for (std::size_t count = 0; count < kRemovalsPerSlice; ++count, files_.erase(files_.begin())) {
    if (files_.empty()) return true;
    const auto& [key, listed] = *files_.begin();
    const auto& [minus_age, match] = key;
    const bool too_old = retention_.max_age > 0 && -minus_age > retention_.max_age;
    const bool too_much = retention_.max_bytes > 0 && pruned_.bytes_kept > retention_.max_bytes;
    if (!too_old && !too_much) return true;
    if (is_live_(match) || disk_.size(pin_path(match))) continue;
    // A resumed match may have ended since its file was listed, and that is then a new one.
    const std::optional<DiskEntry> file = disk_.stat(replay_path(match));
    if (file && file->modified != listed.modified) continue;
    disk_.remove(replay_path(match));
    ++pruned_.replays;
    pruned_.bytes += listed.size;
    pruned_.bytes_kept -= listed.size;
  }
  return false;
}

}  // namespace kerf
