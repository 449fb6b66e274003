#pragma once

#include "kerf/server/cli/command.hpp"

namespace kerf {

[[nodiscard]] Command health_command();

}  // namespace kerf
