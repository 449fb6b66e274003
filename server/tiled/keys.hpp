// Turns custom properties into an arena's keys.
#pragma once

#include <string>

#include "server/arenas/arena_keys.hpp"
#include "server/tiled/document.hpp"
#include "server/tiled/output_folder.hpp"
#include "server/tiled/properties.hpp"
#include "server/tiled/report.hpp"

namespace kerf::tiled {

[[nodiscard]] arena_keys::Keys without(arena_keys::Keys keys, const arena_keys::Keys& unwanted);

/// A table of the properties that are among `keys`; the others are noted. A reference to an object stays its
/// id. `owner` is such as "a wall".
[[nodiscard]] Json table_from(const Properties& properties, const arena_keys::Keys& keys,
                              const std::string& owner, const std::string& where, OutputFolder& folder,
                              Notes& notes);

/// Removes a key from a table and gives its value, or null.
Json take(Json& table, std::string_view key);

}  // namespace kerf::tiled
