#pragma once

#include "server/cli/command.hpp"

namespace kerf {

/// `kerf arena check`.
[[nodiscard]] Command arena_check_command();

}  // namespace kerf
