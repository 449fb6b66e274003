// Answers to an operator's requests, held back until what they did is on the disk.
#pragma once

#include <vector>

#include "server/host/room/room_storage.hpp"
#include "server/host/shard_port.hpp"

namespace kerf::host {

/// How many wait is bounded by the admin port's connections.
class DeferredAnswers {
 public:
  /// After this long, the answer is that it was not stored.
  static constexpr std::chrono::seconds kMaxWait{3};

  void add(PendingWrite write, RoomReply reply, RoomAnswer answer, Instant now) {
    waiting_.push_back({std::move(write), now + kMaxWait, std::move(reply), std::move(answer)});
  }
  /// Adds those that are settled to `for_front`.
  void release(Instant now, std::vector<Task>& for_front);
  [[nodiscard]] bool empty() const { return waiting_.empty(); }

 private:
  struct Waiting {
    PendingWrite write;
    Instant deadline;
    RoomReply reply;
    RoomAnswer answer;
  };

  std::vector<Waiting> waiting_;
};

}  // namespace kerf::host
