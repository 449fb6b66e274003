// Where a replay's bytes come from. It is read a block at a time, however long it is.
#pragma once

#include <filesystem>
#include <functional>

#include "kerf/server/replay/disk.hpp"

namespace kerf {

struct ReplaySource {
  std::uint64_t size = 0;
  std::function<Bytes(std::uint64_t offset, std::size_t count)> read;  // It may throw DiskError.

  /// These two borrow what they are given.
  [[nodiscard]] static ReplaySource of(ByteView bytes);
  [[nodiscard]] static ReplaySource of(Disk& disk, const std::string& path);
  /// Throws DiskError, as the one before does, unless it is a file.
  [[nodiscard]] static ReplaySource of_file(const std::filesystem::path& path);
};

/// Within the data folder. `match` must have passed is_match_id.
[[nodiscard]] inline std::string replay_path(std::string_view match) {
  return "replays/" + std::string{match} + ".kerf";
}

}  // namespace kerf
