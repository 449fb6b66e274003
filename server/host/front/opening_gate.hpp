// Keeps rooms from opening while an orchestrator may still take the server away, and lets the requests for
// them wait.
#pragma once

#include <deque>
#include <functional>

#include "protocol/units.hpp"

namespace kerf::host {

class OpeningGate {
 public:
  using Request = std::function<void(Instant)>;

  /// Agones confirms in a second or two, and a client gives its join ten.
  static constexpr std::chrono::seconds kMaxWait{8};
  static constexpr std::size_t kMaxWaiting = 1024;

  /// Runs `request` once the gate is open. If it waits too long, or too many do, it is run with the gate
  /// shut.
  void pass(Request request, Instant now);
  /// Call it several times a second while the gate is shut.
  void set_open(bool open, Instant now);

  [[nodiscard]] bool is_open() const { return open_; }
  [[nodiscard]] bool has_waiting() const { return !waiting_.empty(); }

 private:
  bool open_ = true;
  std::deque<std::pair<Instant, Request>> waiting_;  // With their deadlines.
};

}  // namespace kerf::host
