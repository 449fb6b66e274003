#pragma once

#include "server/cli/command.hpp"

namespace kerf {

[[nodiscard]] Command serve_command();

}  // namespace kerf
