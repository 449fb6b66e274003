#pragma once

#include "kerf/server/cli/command.hpp"

namespace kerf {

[[nodiscard]] Command serve_command();

}  // namespace kerf
