// A disk in memory that fails as it is told to. The same seed and calls give the same faults.
#pragma once

#include <map>
#include <memory>
#include <random>

#include "server/storage/disk.hpp"

namespace kerf {

class MemoryDisk final : public Disk {
 public:
  enum class Crash : std::uint8_t {
    kKill,      // What was written stays.
    kPowerCut,  // Of what was not synced, each file and each folder keeps only some first part.
  };

  explicit MemoryDisk(std::uint64_t seed) : random_{seed} {}

  /// Files may not grow past this many bytes in all; a write that would is cut short, and fails.
  void set_capacity(std::optional<std::uint64_t> bytes) { capacity_ = bytes; }
  void set_read_only(bool read_only) { read_only_ = read_only; }
  /// This share of the operations that change something fails, and of those that read. A write fails part
  /// way.
  void set_failing(double changes, double reads = 0) { failing_ = {changes, reads}; }
  /// Fails the next sync of a file whose path starts with `prefix`. As on Linux, a sync that fails drops what
  /// it should have written: that reads back until a power cut or until it leaves the cache, and no later
  /// sync writes it.
  void fail_next_sync(std::string prefix) { failing_sync_ = std::move(prefix); }
  /// Reading this file fails, as if it belonged to another user. Its name and size can still be seen.
  void set_unreadable(std::string path) { unreadable_ = std::move(path); }
  /// What files are stamped with.
  void set_time(UnixSeconds now) { now_ = now; }

  /// After so many more operations that change something, the next is torn. It fails, as does every call
  /// after it until `restart`, so a process that has not noticed does no more harm than a dead one.
  void crash_after(std::uint64_t operations, Crash crash) {
    planned_crash_ = {operations_ + operations, crash};
  }
  void cancel_crash() { planned_crash_.reset(); }
  /// Between two operations.
  void crash(Crash crash);
  [[nodiscard]] bool crashed() const { return crashed_; }
  /// Also cancels a crash that has not come yet.
  void restart();

  [[nodiscard]] std::uint64_t operations() const { return operations_; }  // That change something.
  [[nodiscard]] std::uint64_t reads() const {
    return reads_;
  }  // Of a file, its size, or one name in a folder.
  [[nodiscard]] std::uint64_t syncs() const { return syncs_; }
  [[nodiscard]] std::uint64_t used() const { return used_; }
  /// Whether the last sync of this file failed.
  [[nodiscard]] bool sync_failed(const std::string& path) const { return files_.at(path)->sync_failed; }
  /// These two never fail. The second throws std::out_of_range if there is no such file.
  [[nodiscard]] std::vector<std::string> paths() const;
  [[nodiscard]] const Bytes& contents(const std::string& path) const { return files_.at(path)->bytes; }
  /// Makes or replaces a file, for good.
  void put(const std::string& path, Bytes bytes);
  /// Deletes every file whose path starts with `prefix`, for good, as an operator might. Writes to one that
  /// is held open still succeed, and are lost.
  void erase(std::string_view prefix);

  std::optional<DiskEntry> stat(const std::string& path) override;
  Bytes read(const std::string& path, std::uint64_t offset, std::size_t count) override;
  std::unique_ptr<FolderReader> open_folder(const std::string& folder) override;
  void write(const std::string& path, std::uint64_t offset, ByteView bytes) override;
  void release(const std::string& path) override { held_.erase(path); }
  void allocate(const std::string& path, std::uint64_t size) override;
  void truncate(const std::string& path, std::uint64_t size) override;
  void rename(const std::string& from, const std::string& to) override;
  void remove(const std::string& path) override;
  void sync(const std::string& path) override;
  void sync_folder(const std::string& folder) override;

 private:
  class Reader;

  /// Older changes to a file or a folder count as written back, as a kernel does within half a minute.
  static constexpr std::size_t kMaxUnsynced = 32;

  /// What takes one change of a file back.
  struct Undo {
    std::uint64_t size = 0;
    std::uint64_t offset = 0;
    Bytes bytes;
    std::uint64_t written = 0;
  };
  struct File {
    Bytes bytes;
    UnixSeconds modified = 0;
    std::vector<Undo> unsynced;
    bool sync_failed = false;
    std::map<std::uint64_t, std::uint8_t>
        dropped;  // What the disk has, where a failed sync left it unlike the cache.
  };
  /// What each name stood for before one change of a folder; null for nothing.
  using Names = std::map<std::string, std::shared_ptr<File>>;
  struct PlannedCrash {
    std::uint64_t at = 0;
    Crash crash{};
  };
  struct Failing {
    double changes = 0;
    double reads = 0;
  };

  void begin_read(const std::string& path);
  /// Runs `apply`, which is told whether to do only part of its work, and fails if it is time to.
  template <typename Apply>
  void change(const std::string& path, Apply apply);
  void check_writable(const std::string& path) const;
  File& file_at(const std::string& path);
  void remember(File& file, std::uint64_t offset, std::uint64_t count) const;
  void resize(File& file, std::uint64_t size);
  void rebind(const std::string& folder, const Names& names);
  Names bind(const Names& names);
  void lose_unsynced(File& file);
  static void drop_unsynced(File& file);
  static void evict(File& file);
  [[nodiscard]] std::uint64_t up_to(std::uint64_t most) { return random_() % (most + 1); }
  [[nodiscard]] bool happens(double share);

  std::mt19937_64 random_;
  Names files_;
  std::map<std::string, std::vector<Names>> unsynced_names_;  // By folder.
  std::uint64_t used_ = 0;
  std::uint64_t operations_ = 0;
  std::uint64_t reads_ = 0;
  std::uint64_t syncs_ = 0;
  std::map<std::string, bool> held_;  // The open files, and whether each has been deleted since.
  std::optional<std::string> failing_sync_;
  std::string unreadable_;
  std::optional<std::uint64_t> capacity_;
  bool read_only_ = false;
  Failing failing_;
  UnixSeconds now_ = 0;
  std::optional<PlannedCrash> planned_crash_;
  bool crashed_ = false;
};

}  // namespace kerf
