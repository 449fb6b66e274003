// The real data folder.
#pragma once

#include <filesystem>
#include <memory>

#include "server/storage/disk.hpp"

namespace kerf {

/// What it makes is for the owner alone. It holds up to a quarter of the files that the process may open.
[[nodiscard]] std::unique_ptr<Disk> open_folder_disk(const std::filesystem::path& folder);

/// Keeps other servers out of a data folder for as long as it lives, or its process does.
class FolderLock {
 public:
  /// Makes the folder if need be. Throws DiskError if that fails, or another server has it. A folder that is
  /// read-only or full can still be locked.
  explicit FolderLock(const std::filesystem::path& folder);
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock();

 private:
  int descriptor_;
};

}  // namespace kerf
