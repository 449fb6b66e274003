#pragma once

#include <ctime>

#include "protocol/units.hpp"

namespace kerf {

/// The CPU time that the calling thread has used. Unlike the wall clock, it leaves out other programs' turns.
[[nodiscard]] inline Duration thread_cpu_time() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds{time.tv_sec} + std::chrono::nanoseconds{time.tv_nsec};
}

}  // namespace kerf
