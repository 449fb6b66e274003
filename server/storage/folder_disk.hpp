// The real data folder.
#pragma once

#include <filesystem>
#include <memory>

#include "server/storage/disk.hpp"

namespace kerf {

/// Keeps other servers out of a data folder for as long as it lives, or its process does. It locks the
/// folder's name too, so they stay out if the folder is deleted or moved.
class FolderLock {
 public:
  /// Makes the folder if need be. Throws DiskError if that fails, or another server has it. A folder that is
  /// read-only or full can still be locked.
  explicit FolderLock(std::filesystem::path folder);
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock();

  /// If the folder is no longer the one that was locked, it makes and locks a new one. Throws as the
  /// constructor does.
  void renew();

 private:
  struct Locks;

  void lock();

  std::filesystem::path folder_;
  std::unique_ptr<Locks> locks_;
};

/// What it makes is for the owner alone. It holds up to a quarter of the files that the process may open.
/// `lock` is borrowed, and is renewed before a file is made, renamed or removed.
[[nodiscard]] std::unique_ptr<Disk> open_folder_disk(const std::filesystem::path& folder,
                                                     FolderLock* lock = nullptr);

}  // namespace kerf
