#pragma once

#include <cstdint>
#include <vector>

#include "protocol/units.hpp"

namespace kerf::sim {

/// Times in buckets at most 1/64 wide, which are the same everywhere, so that histograms add up exactly.
class Histogram {
 public:
  struct Bucket {
    std::chrono::microseconds from{};  // The least time that it holds.
    std::uint64_t count = 0;

    friend bool operator==(const Bucket&, const Bucket&) = default;
  };

  void add(Duration time, std::uint64_t count = 1);
  Histogram& operator+=(const Histogram& other);
  /// What was added since this one was `earlier`.
  [[nodiscard]] Histogram since(const Histogram& earlier) const;

  [[nodiscard]] std::uint64_t count() const { return count_; }
  /// The time that this share of them did not exceed, rounded up to the end of its bucket; 0 if there are
  /// none.
  [[nodiscard]] Duration quantile(double share) const;
  /// The buckets that are not empty. Adding each to a new histogram gives this one again.
  [[nodiscard]] std::vector<Bucket> buckets() const;

 private:
  std::vector<std::uint64_t> counts_;
  std::uint64_t count_ = 0;
};

}  // namespace kerf::sim
