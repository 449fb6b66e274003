// Connects a Lifecycle to the real sidecar. Decisions run on the owner's thread, and take microseconds. The
// blocking HTTP calls run on threads of their own, so that no tick waits for them.
#pragma once

#include <memory>

#include "server/agones/lifecycle.hpp"

namespace kerf::agones {

class Link {
 public:
  /// `wake` asks for step() soon, from any thread.
  Link(std::uint16_t sidecar_port, const Terms& terms, const Logger& log, const std::function<void()>& wake);
  /// Waits for the calls under way.
  ~Link();

  /// Call it about ten times a second.
  void step(const Activity& activity, Instant now);
  void leave(Instant now) { lifecycle_.leave(now); }

  [[nodiscard]] const Lifecycle& lifecycle() const { return lifecycle_; }
  [[nodiscard]] std::uint64_t failures() const { return failures_; }

 private:
  class Caller;

  void record_error(const std::string& error, Instant now);

  Logger log_;
  Lifecycle lifecycle_;
  std::unique_ptr<Caller> health_;
  std::unique_ptr<Caller> others_;
  std::uint64_t failures_ = 0;
  Instant quiet_until_;
};

}  // namespace kerf::agones
