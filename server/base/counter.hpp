#pragma once

#include <atomic>
#include <cstdint>

#include "protocol/units.hpp"

namespace kerf {

/// A number that one thread writes and any may read, with no lock on either side.
class Counter {
 public:
  void add(std::uint64_t amount = 1) { set(get() + amount); }
  void add(Duration time) { add(static_cast<std::uint64_t>(time.count())); }
  void set(std::uint64_t value) { value_.store(value, std::memory_order_relaxed); }
  [[nodiscard]] std::uint64_t get() const { return value_.load(std::memory_order_relaxed); }

 private:
  std::atomic<std::uint64_t> value_{0};
};

}  // namespace kerf
