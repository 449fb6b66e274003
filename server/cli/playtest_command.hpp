#pragma once

#include "server/cli/command.hpp"

namespace kerf {

[[nodiscard]] Command playtest_command();

}  // namespace kerf
