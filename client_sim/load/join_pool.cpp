#include "client_sim/load/join_pool.hpp"

namespace kerf::sim {

JoinPool::JoinPool(std::size_t threads) {
  for (std::size_t i = 0; i < threads; ++i)
    threads_.emplace_back([this](const std::stop_token& stop) { work(stop); });
}

JoinPool::~JoinPool() {
  for (std::jthread& thread : threads_) thread.request_stop();
}

void JoinPool::post(std::function<void()> request) {
  const std::scoped_lock lock{mutex_};
  requests_.push_back(std::move(request));
  posted_.notify_one();
}

void JoinPool::work(const std::stop_token& stop) {
  std::unique_lock lock{mutex_};
  while (posted_.wait(lock, stop, [this] { return !requests_.empty(); }) && !stop.stop_requested()) {
    const std::function<void()> request = std::move(requests_.front());
    requests_.pop_front();
    lock.unlock();
    request();
    lock.lock();
  }
}

}  // namespace kerf::sim
