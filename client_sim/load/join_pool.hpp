// Threads that make the bots' HTTP requests, so that no bot waits for another's join.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace kerf::sim {

class JoinPool {
 public:
  explicit JoinPool(std::size_t threads);
  /// Waits for the requests that have begun, and drops the rest.
  ~JoinPool();

  /// From any thread. A bot has one request at a time, which bounds the queue.
  void post(std::function<void()> request);

 private:
  void work(const std::stop_token& stop);

  std::mutex mutex_;
  std::condition_variable_any posted_;
  std::deque<std::function<void()>> requests_;
  std::vector<std::jthread> threads_;
};

}  // namespace kerf::sim
