#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace kerf {

struct ArenaFault {
  std::string file;
  std::uint32_t line = 0;  // From 1; 0 when the fault is in no one line.
  std::string key;         // Such as "shape.colour"; empty when it is in no one key.
  std::string cause;
};

/// Why an arena does not load. what() is one line, "FILE:LINE: KEY: CAUSE", with no control characters.
class ArenaError : public std::runtime_error {
 public:
  explicit ArenaError(ArenaFault fault);

  [[nodiscard]] const ArenaFault& fault() const { return fault_; }

 private:
  ArenaFault fault_;
};

}  // namespace kerf
