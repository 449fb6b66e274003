#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace kerf {

struct SettingFault {
  std::string file;
  std::uint32_t line = 0;  // From 1; 0 if the error has no line.
  std::string key;         // Such as "shape.colour"; empty if the error has no key.
  std::string cause;

  /// One line, "FILE:LINE: KEY: CAUSE", with no control characters.
  [[nodiscard]] std::string text() const;
};

/// Why a file does not load. what() is its fault's text.
class SettingError : public std::runtime_error {
 public:
  explicit SettingError(SettingFault fault);

  [[nodiscard]] const SettingFault& fault() const { return fault_; }

 private:
  SettingFault fault_;
};

}  // namespace kerf
