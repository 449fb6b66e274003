#pragma once

#include "protocol/units.hpp"

namespace kerf {

/// Wakes a sleeping thread. Unlike a condition variable, it has no lock for the caller to wait on.
class Waker {
 public:
  /// Throws std::system_error.
  Waker();
  Waker(const Waker&) = delete;
  Waker& operator=(const Waker&) = delete;
  ~Waker();

  /// Any thread may call it. If nobody is waiting, it ends the next wait.
  void wake() const;
  /// Blocks until woken, or for the timeout, which must be under a second.
  void wait(Duration timeout) const;

 private:
  int descriptor_;
};

}  // namespace kerf
