#pragma once

#include "kerf/protocol/units.hpp"

namespace kerf {

/// Wakes a sleeping thread. Unlike a condition variable, it has no lock for the ringer to wait on.
class Bell {
 public:
  /// Throws std::system_error.
  Bell();
  Bell(const Bell&) = delete;
  Bell& operator=(const Bell&) = delete;
  ~Bell();

  /// Any thread. A ring with nobody waiting ends the next wait.
  void ring() const;
  /// Under a second.
  void wait(Duration most) const;

 private:
  int descriptor_;
};

}  // namespace kerf
