#pragma once

#include <atomic>
#include <thread>

#include "server/base/thread_load.hpp"
#include "server/base/waker.hpp"
#include "server/storage/storage_queue.hpp"

namespace kerf {

/// A storage queue, with the thread that waits for its disk.
class StorageThread {
 public:
  /// Recovers the last run's rooms, and then starts. `disk` is borrowed, and `log` must be safe on any
  /// thread.
  StorageThread(Disk& disk, Retention retention, Logger log);
  ~StorageThread() { stop(); }

  /// Stores what was posted, and ends the thread. Gives the number of results that could not be stored.
  std::size_t stop();

  [[nodiscard]] StorageQueue& storage() { return storage_; }
  [[nodiscard]] double load() const { return load_.share(); }
  [[nodiscard]] std::vector<RecoveredRoom> take_recovered() { return std::move(recovered_); }

 private:
  void work();

  Waker waker_;
  ThreadLoad load_;
  StorageQueue storage_;
  std::vector<RecoveredRoom> recovered_;
  std::atomic<bool> stopping_{false};
  std::size_t lost_results_ = 0;
  std::thread thread_;
};

}  // namespace kerf
