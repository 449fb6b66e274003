// A replay on a disk, as a source for the readers of server/replay.
#pragma once

#include <filesystem>

#include "server/replay/replay_source.hpp"
#include "server/storage/disk.hpp"

namespace kerf {

/// Within the data folder. `match` must have passed is_match_id.
[[nodiscard]] inline std::string replay_path(std::string_view match) {
  return "replays/" + std::string{match} + ".kerf";
}

/// `disk` is borrowed. Both throw DiskError unless there is such a file.
[[nodiscard]] ReplaySource open_replay(Disk& disk, const std::string& path);
[[nodiscard]] ReplaySource open_replay_file(const std::filesystem::path& path);

}  // namespace kerf
