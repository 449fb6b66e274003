#pragma once

#include "server/cli/command.hpp"

namespace kerf {

[[nodiscard]] Command health_command();

}  // namespace kerf
