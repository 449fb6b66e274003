#pragma once

#include <kerf/server.hpp>

namespace teams {

/// Red against blue. Hand it to kerf::register_mode.
[[nodiscard]] kerf::ModeType teams_mode();

}  // namespace teams
