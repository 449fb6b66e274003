// Small files, read or written in one go. Both throw DiskError.
#pragma once

#include "server/storage/disk.hpp"

namespace kerf {

/// Its first `most` bytes. Empty if there is no such file.
[[nodiscard]] inline std::optional<Bytes> read_whole(Disk& disk, const std::string& path, std::size_t most) {
  return disk.size(path) ? std::optional{disk.read(path, 0, most)} : std::nullopt;
}

/// For a file that is renamed next: its new name then never stands for half of it.
inline void write_synced(Disk& disk, const std::string& path, ByteView bytes) {
  disk.remove(path);
  disk.write(path, 0, bytes);
  disk.release(path);
  disk.sync(path);
}

}  // namespace kerf
