#pragma once

#include <chrono>
#include <cstddef>
#include <memory>
#include <string>
#include <thread>

namespace kerf {

/// Writes to a descriptor from a thread of its own, so that a pipe that nobody reads blocks only that thread.
/// O_NONBLOCK would not do: it would also change the descriptor for the processes that share it.
class BackgroundWriter {
 public:
  static constexpr std::size_t kMaxQueuedBytes = 1 << 20;  // About 10,000 log lines.
  static constexpr std::chrono::seconds kMaxFlushTime{2};

  /// The descriptor must stay open until the process ends.
  explicit BackgroundWriter(int descriptor);
  BackgroundWriter(const BackgroundWriter&) = delete;
  BackgroundWriter& operator=(const BackgroundWriter&) = delete;
  /// Waits up to kMaxFlushTime for the queue to be written, and then abandons the thread.
  ~BackgroundWriter();

  /// Queues the text, or returns false if the queue is full. Any thread may call it.
  bool write(std::string text);

 private:
  struct Queue;

  std::shared_ptr<Queue> queue_;  // Shared with the thread, which may outlive this.
  std::thread thread_;
};

}  // namespace kerf
