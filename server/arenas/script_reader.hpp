// Reads an arena's `script`, and the rules that are more than numbers.
#pragma once

#include <optional>

#include "server/arenas/loader.hpp"
#include "server/settings/setting.hpp"

namespace kerf {

/// Fills in Arena::script, with every file that it requires. Call it once all else is read, since it loads
/// the script. Throws SettingError.
void read_script(const Setting& top, const ArenaSource& source, Arena& arena);

/// Throws SettingError.
[[nodiscard]] Value value_in(const Setting& setting);

/// What goes wrong when a scripted arena starts a round with no data from a backend.
[[nodiscard]] std::optional<SettingFault> fault_at_start(const Arena& arena, const std::string& arena_file);

}  // namespace kerf
