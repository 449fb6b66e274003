// Small files, read or written in one go. Both throw DiskError.
#pragma once

#include "server/storage/disk.hpp"

namespace kerf {

/// Its first `most` bytes. Empty if there is no such file.
[[nodiscard]] inline std::optional<Bytes> read_whole(Disk& disk, const std::string& path, std::size_t most) {
  return disk.size(path) ? std::optional{disk.read(path, 0, most)} : std::nullopt;
}

/// Makes a file that holds `bytes` and nothing else.
inline void write_whole(Disk& disk, const std::string& path, ByteView bytes) {
  disk.remove(path);
  disk.write(path, 0, bytes);
  disk.release(path);
}

/// Writes `draft` and renames it to `path`, so that `path` never holds half of the bytes. The caller syncs
/// the folder.
inline void replace_whole(Disk& disk, const std::string& draft, const std::string& path, ByteView bytes) {
  write_whole(disk, draft, bytes);
  disk.sync(draft);
  disk.rename(draft, path);
}

}  // namespace kerf
