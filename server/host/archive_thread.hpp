#pragma once

#include <thread>

#include "kerf/server/host/archive.hpp"
#include "kerf/server/host/bell.hpp"

namespace kerf {

/// An archive with the thread that waits for its disk.
class ArchiveThread {
 public:
  /// Recovers the last run's rooms, and then starts. `disk` is borrowed, and `log` must be safe on any
  /// thread.
  ArchiveThread(Disk& disk, Retention retention, Logger log);
  /// Stores what was posted, and ends the thread.
  ~ArchiveThread();

  [[nodiscard]] Archive& archive() { return archive_; }
  [[nodiscard]] std::vector<Resumption> take_recovered() { return std::move(recovered_); }

 private:
  void work();

  Bell bell_;
  Archive archive_;
  std::vector<Resumption> recovered_;
  std::atomic<bool> stopping_{false};
  std::thread thread_;
};

}  // namespace kerf
