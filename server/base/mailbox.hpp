// A queue between threads. It takes no lock, so a tick never waits for another thread.
#pragma once

#include <atomic>
#include <memory>
#include <utility>

namespace kerf {

/// Many producers and one consumer. It is unbounded, so each producer must limit what it posts.
template <typename Item>
class Mailbox {
 public:
  Mailbox() = default;
  Mailbox(const Mailbox&) = delete;
  Mailbox& operator=(const Mailbox&) = delete;
  ~Mailbox() {
    take_all([](Item&) {});
  }

  /// Returns true if the queue was empty, in which case the consumer may need waking.
  bool post(Item item) {
    Node* newest = newest_.load(std::memory_order_relaxed);
    auto* node = new Node{std::move(item), newest};
    while (
        !newest_.compare_exchange_weak(newest, node, std::memory_order_release, std::memory_order_relaxed)) {
      node->next = newest;
    }
    return newest == nullptr;
  }

  /// Removes every item, and calls `read` on each, oldest first.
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
      read(node->item);
    }
  }

 private:
  struct Node {
    Item item;
    Node* next;
  };

  std::atomic<Node*> newest_{nullptr};
};

}  // namespace kerf
