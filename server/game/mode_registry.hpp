// The modes that this program has: the built-in ones, and those from register_mode.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "server/game/mode.hpp"

namespace kerf {

/// Null if there is none. The one for kScriptMode has no `make`. The pointer stays good.
[[nodiscard]] const ModeType* find_mode(std::string_view name);

/// The built-in ones, then the others as they were registered.
[[nodiscard]] std::vector<std::string> mode_names();

}  // namespace kerf
