#include "server/storage/storage_thread.hpp"

#include <ctime>

#include <pthread.h>

namespace kerf {

StorageThread::StorageThread(Disk& disk, Retention retention, Logger log)
    : storage_{disk, retention, std::move(log), [this] { waker_.wake(); }},
      recovered_{storage_.recover(std::time(nullptr))},
      thread_{[this] { work(); }} {}

std::size_t StorageThread::stop() {
  stopping_ = true;
  waker_.wake();
  if (thread_.joinable()) thread_.join();
  return lost_results_;
}

void StorageThread::work() {
  // Checkpoints wake nobody, and are written together.
  constexpr std::chrono::milliseconds kPeriod{100};
  pthread_setname_np(pthread_self(), "kerf-disk");
  while (!stopping_) {
    storage_.work(std::chrono::steady_clock::now(), std::time(nullptr));
    load_.update(std::chrono::steady_clock::now());
    waker_.wait(kPeriod);
  }
  lost_results_ = storage_.close(std::chrono::steady_clock::now(), std::time(nullptr));
}

}  // namespace kerf
