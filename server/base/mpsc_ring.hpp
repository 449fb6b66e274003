// A bounded queue between threads, with no lock.
#pragma once

#include <atomic>
#include <cstddef>
#include <vector>

namespace kerf {

/// Many producers and one consumer. Slots are reused, so nothing is allocated or copied.
template <typename Slot>
class MpscRing {
 public:
  explicit MpscRing(std::size_t slots) : cells_(slots) {}

  /// Calls `fill` on the next free slot. Returns false if the ring is full.
  template <typename Fill>
  bool put(Fill fill) {
    std::size_t ticket = claimed_.load(std::memory_order_relaxed);
    do {
      if (ticket >= emptied_.load(std::memory_order_acquire) + cells_.size()) return false;
    } while (!claimed_.compare_exchange_weak(ticket, ticket + 1, std::memory_order_relaxed));
    Cell& cell = cells_[ticket % cells_.size()];
    fill(cell.slot);
    cell.filled.store(ticket + 1, std::memory_order_release);
    return true;
  }

  /// Reads only slots that were claimed before the call, so that a flood cannot keep the consumer here. It
  /// stops at one that is still being filled.
  template <typename Read>
  void take_all(Read read) {
    const std::size_t claimed = claimed_.load(std::memory_order_relaxed);
    std::size_t next = emptied_.load(std::memory_order_relaxed);
    for (; next != claimed; ++next) {
      Cell& cell = cells_[next % cells_.size()];
      if (cell.filled.load(std::memory_order_acquire) != next + 1) break;
      read(cell.slot);
    }
    emptied_.store(next, std::memory_order_release);
  }

 private:
  static constexpr std::size_t kCacheLine = 64;

  struct alignas(kCacheLine) Cell {
    std::atomic<std::size_t> filled{0};  // One more than the ticket of what it holds.
    Slot slot;
  };

  std::vector<Cell> cells_;
  alignas(kCacheLine) std::atomic<std::size_t> claimed_{0};
  alignas(kCacheLine) std::atomic<std::size_t> emptied_{0};
};

}  // namespace kerf
