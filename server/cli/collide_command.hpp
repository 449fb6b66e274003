#pragma once

#include "server/cli/command.hpp"

namespace kerf {

/// `kerf collide`, as docs/cutting.md describes it.
[[nodiscard]] Command collide_command();

}  // namespace kerf
