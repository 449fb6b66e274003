#pragma once

#include <string>
#include <variant>

namespace kerf {

/// Why something was not done.
struct Refusal {
  int status = 400;   // An HTTP status code.
  std::string error;  // Such as "server_full"; for programs.
  std::string message;
};

template <typename Value>
using Refusable = std::variant<Value, Refusal>;

}  // namespace kerf
