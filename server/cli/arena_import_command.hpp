#pragma once

#include "server/cli/command.hpp"

namespace kerf {

/// `kerf arena import`.
[[nodiscard]] Command arena_import_command();

}  // namespace kerf
