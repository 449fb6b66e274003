// The data folder, behind an interface so that tests can fill it, break it and cut its power.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "protocol/units.hpp"
#include "server/replay/stored.hpp"

namespace kerf {

struct DiskEntry {
  std::string name;
  std::uint64_t size = 0;
  UnixSeconds modified = 0;
};

/// Reads the names of a folder's files one by one, in no order, so that a large folder can be read in slices.
class FolderReader {
 public:
  virtual ~FolderReader() = default;
  /// Empty after the last. A file that was made or removed since the folder was opened may or may not be
  /// named.
  virtual std::optional<std::string> next() = 0;
};

/// For one thread. Every call blocks, and throws DiskError if it fails. Paths are relative, with slashes.
class Disk {
 public:
  virtual ~Disk() = default;

  /// Empty if there is no such file.
  virtual std::optional<DiskEntry> stat(const std::string& path) = 0;
  std::optional<std::uint64_t> size(const std::string& path);
  /// Fewer bytes where the file ends.
  virtual Bytes read(const std::string& path, std::uint64_t offset, std::size_t count) = 0;
  /// A folder that is not there has no files.
  virtual std::unique_ptr<FolderReader> open_folder(const std::string& folder) = 0;
  /// All of a small folder's files, in order of name.
  std::vector<DiskEntry> list(const std::string& folder);

  /// At offset 0 it makes the file and its folders if need be. A write that fails may have written any first
  /// part.
  virtual void write(const std::string& path, std::uint64_t offset, ByteView bytes) = 0;
  /// Says that no write to this file is coming soon; until then it may be held open. It never fails.
  virtual void release(const std::string& path) = 0;
  /// Makes the file at least this long, with zeros, and has the disk set space aside for all of it.
  virtual void allocate(const std::string& path, std::uint64_t size) = 0;
  virtual void truncate(const std::string& path, std::uint64_t size) = 0;
  /// Replaces `to` in one step.
  virtual void rename(const std::string& from, const std::string& to) = 0;
  /// Nothing happens if it is not there.
  virtual void remove(const std::string& path) = 0;

  /// Starts writing a file back without waiting, so that the syncs of a group overlap. It never fails.
  virtual void begin_sync(const std::string& /*path*/) {}
  /// Makes a file's bytes outlive a power cut. After a failure the kernel may have dropped them, and a second
  /// sync would succeed all the same: write them again first.
  virtual void sync(const std::string& path) = 0;
  /// Makes the names in a folder outlive a power cut.
  virtual void sync_folder(const std::string& folder) = 0;
};

}  // namespace kerf
