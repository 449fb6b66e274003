// The two queues between threads. Neither takes a lock, so a tick never waits for another thread.
#pragma once

#include <atomic>
#include <memory>
#include <utility>
#include <vector>

#include "kerf/protocol/prefetch.hpp"

namespace kerf {

/// Any threads post, and one takes. It has no limit of its own: whoever posts must have one.
template <typename Letter>
class Mailbox {
 public:
  Mailbox() = default;
  Mailbox(const Mailbox&) = delete;
  Mailbox& operator=(const Mailbox&) = delete;
  ~Mailbox() {
    take_all([](Letter&) {});
  }

  /// True if it was empty, so that the taker may need waking.
  bool post(Letter letter) {
    Node* newest = newest_.load(std::memory_order_relaxed);
    auto* node = new Node{std::move(letter), newest};
    while (
        !newest_.compare_exchange_weak(newest, node, std::memory_order_release, std::memory_order_relaxed)) {
      node->next = newest;
    }
    return newest == nullptr;
  }

  /// Oldest first.
  template <typename Read>
  void take_all(Read read) {
    if (newest_.load(std::memory_order_relaxed) == nullptr) return;
    Node* oldest = nullptr;
    for (Node* node = newest_.exchange(nullptr, std::memory_order_acquire); node != nullptr;) {
      Node* earlier = std::exchange(node->next, oldest);
      oldest = std::exchange(node, earlier);
    }
    while (oldest != nullptr) {
      const std::unique_ptr<Node> node{std::exchange(oldest, oldest->next)};
      read(node->letter);
    }
  }

 private:
  struct Node {
    Letter letter;
    Node* next;
  };

  std::atomic<Node*> newest_{nullptr};
};

/// One thread fills slots in place, and another empties them.
template <typename Slot>
class SlotRing {
 public:
  explicit SlotRing(std::size_t slots) : slots_(slots) {}

  /// False, without a call, if it is full.
  template <typename Fill>
  bool put(Fill fill) {
    const std::size_t filled = filled_.load(std::memory_order_relaxed);
    if (filled - emptied_.load(std::memory_order_acquire) == slots_.size()) return false;
    fill(slots_[filled % slots_.size()]);
    filled_.store(filled + 1, std::memory_order_release);
    return true;
  }

  /// Those that were there at the call, so that a flood cannot keep the reader here.
  template <typename Read>
  void take_all(Read read) {
    const std::size_t filled = filled_.load(std::memory_order_acquire);
    for (std::size_t i = emptied_.load(std::memory_order_relaxed); i != filled; ++i)
      read(slots_[i % slots_.size()]);
    emptied_.store(filled, std::memory_order_release);
  }

 private:
  std::vector<Slot> slots_;
  alignas(kCacheLine) std::atomic<std::size_t> filled_{0};
  alignas(kCacheLine) std::atomic<std::size_t> emptied_{0};
};

}  // namespace kerf
