#include "server/storage/storage_thread.hpp"

#include <ctime>

#include <pthread.h>

namespace kerf {

StorageThread::StorageThread(Disk& disk, Retention retention, Logger log)
    : storage_{disk, retention, std::move(log), [this] { waker_.wake(); }},
      recovered_{storage_.recover(std::time(nullptr))},
      thread_{[this] { work(); }} {}

StorageThread::~StorageThread() {
  stopping_ = true;
  waker_.wake();
  thread_.join();
}

void StorageThread::work() {
  // Checkpoints wake nobody, and are written together.
  constexpr std::chrono::milliseconds kPeriod{100};
  pthread_setname_np(pthread_self(), "kerf-disk");
  while (!stopping_) {
    storage_.work(std::chrono::steady_clock::now(), std::time(nullptr));
    waker_.wait(kPeriod);
  }
  storage_.close(std::chrono::steady_clock::now(), std::time(nullptr));
}

}  // namespace kerf
