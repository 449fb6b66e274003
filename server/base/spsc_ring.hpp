// A bounded queue between two threads, with no lock.
#pragma once

#include <atomic>
#include <cstddef>
#include <vector>

namespace kerf {

/// One producer and one consumer. Slots are reused, so nothing is allocated or copied.
template <typename Slot>
class SpscRing {
 public:
  explicit SpscRing(std::size_t slots) : slots_(slots) {}

  /// Calls `fill` on the next free slot. Returns false if the ring is full.
  template <typename Fill>
  bool put(Fill fill) {
    const std::size_t filled = filled_.load(std::memory_order_relaxed);
    if (filled - emptied_.load(std::memory_order_acquire) == slots_.size()) return false;
    fill(slots_[filled % slots_.size()]);
    filled_.store(filled + 1, std::memory_order_release);
    return true;
  }

  /// Reads only the slots that were filled before the call, so that a flood cannot keep the consumer here.
  template <typename Read>
  void take_all(Read read) {
    const std::size_t filled = filled_.load(std::memory_order_acquire);
    for (std::size_t i = emptied_.load(std::memory_order_relaxed); i != filled; ++i)
      read(slots_[i % slots_.size()]);
    emptied_.store(filled, std::memory_order_release);
  }

 private:
  static constexpr std::size_t kCacheLine = 64;

  std::vector<Slot> slots_;
  alignas(kCacheLine) std::atomic<std::size_t> filled_{0};
  alignas(kCacheLine) std::atomic<std::size_t> emptied_{0};
};

}  // namespace kerf
