#include "kerf/server/host/archive_thread.hpp"

#include <ctime>

#include <pthread.h>

namespace kerf {

ArchiveThread::ArchiveThread(Disk& disk, Retention retention, Logger log)
    : archive_{disk, retention, std::move(log), [this] { bell_.ring(); }},
      recovered_{archive_.recover(std::time(nullptr))},
      thread_{[this] { work(); }} {}

ArchiveThread::~ArchiveThread() {
  stopping_ = true;
  bell_.ring();
  thread_.join();
}

void ArchiveThread::work() {
  // Checkpoints wake nobody, and are written together.
  constexpr std::chrono::milliseconds kPeriod{100};
  pthread_setname_np(pthread_self(), "kerf-disk");
  while (!stopping_) {
    archive_.work(std::chrono::steady_clock::now(), std::time(nullptr));
    bell_.wait(kPeriod);
  }
  archive_.close(std::chrono::steady_clock::now(), std::time(nullptr));
}

}  // namespace kerf
