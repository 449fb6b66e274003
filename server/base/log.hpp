#pragma once

#include <functional>
#include <string>

#include "protocol/units.hpp"

namespace kerf {

enum class LogLevel : std::uint8_t { kDebug, kInfo, kWarning, kError };

/// One event for the log. It must never hold a token, a seat, an invite code or a key.
struct LogLine {
  LogLevel level{};
  std::string message;
  std::string room;
  PlayerId player{};
};

using Logger = std::function<void(LogLine)>;

}  // namespace kerf
