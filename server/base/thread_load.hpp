#pragma once

#include <chrono>

#include "server/base/counter.hpp"
#include "server/base/cpu_time.hpp"

namespace kerf {

/// The share of a core that one thread has lately used. That thread updates it, and any may read it.
class ThreadLoad {
 public:
  /// Call it a few times a second.
  void update(Instant now) {
    constexpr Duration kPeriod = std::chrono::milliseconds{400};
    if (now - measured_at_ < kPeriod) return;
    const Duration used = thread_cpu_time();
    permille_.set(
        (permille_.get() + static_cast<std::uint64_t>((used - used_) * 1000 / (now - measured_at_))) / 2);
    used_ = used;
    measured_at_ = now;
  }

  [[nodiscard]] double share() const { return static_cast<double>(permille_.get()) / 1000; }

 private:
  Counter permille_;
  Duration used_{};
  Instant measured_at_;
};

}  // namespace kerf
