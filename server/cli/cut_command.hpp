#pragma once

#include "server/cli/command.hpp"

namespace kerf {

/// `kerf cut`, as docs/cutting.md describes it.
[[nodiscard]] Command cut_command();

}  // namespace kerf
