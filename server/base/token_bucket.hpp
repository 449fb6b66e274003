#pragma once

#include <algorithm>
#include <chrono>

#include "protocol/units.hpp"

namespace kerf {

struct Rate {
  double per_second = 0;
  double burst = 0;
};

/// Limits how often something may happen. It starts full.
class TokenBucket {
 public:
  explicit TokenBucket(Rate rate) : rate_{rate}, left_{rate.burst} {}

  [[nodiscard]] bool take(Instant now) {
    left_ = left_at(now);
    counted_at_ = now;
    if (left_ < 1) return false;
    left_ -= 1;
    return true;
  }

  [[nodiscard]] bool full(Instant now) const { return left_at(now) >= rate_.burst; }

 private:
  [[nodiscard]] double left_at(Instant now) const {
    const double seconds = std::chrono::duration<double>(now - counted_at_).count();
    return std::min(rate_.burst, left_ + std::max(seconds, 0.0) * rate_.per_second);
  }

  Rate rate_;
  double left_;
  Instant counted_at_;
};

}  // namespace kerf
