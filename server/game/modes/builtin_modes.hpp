// The modes in every build. To add one, define its function in a new file here, and give it a line below.
#pragma once

#include "server/game/mode.hpp"

#define KERF_BUILTIN_MODES(MODE) \
  MODE(sandbox_mode)             \
  MODE(frenzy_mode)              \
  MODE(quarry_mode)

namespace kerf {

#define KERF_DECLARE_MODE(function) [[nodiscard]] ModeType function();
KERF_BUILTIN_MODES(KERF_DECLARE_MODE)
#undef KERF_DECLARE_MODE

}  // namespace kerf
