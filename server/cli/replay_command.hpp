#pragma once

#include "server/cli/command.hpp"

namespace kerf {

/// The replay needs another build of kerf.
inline constexpr int kExitCannotJudge = 3;

/// `kerf replay verify`, `info` and `events`.
[[nodiscard]] Command replay_verify_command();
[[nodiscard]] Command replay_info_command();
[[nodiscard]] Command replay_events_command();

}  // namespace kerf
