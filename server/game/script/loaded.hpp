// What a script has made by the time that it has loaded. Loading makes the same again after a crash, so a
// saved state can refer to it.
#pragma once

#include <string>
#include <vector>

#include "server/game/script/sandbox.hpp"

namespace kerf::script {

/// In the registry: the tables that `state` led to, as a list. They alone stay writable.
inline constexpr const char* kStateTables = "kerf.state_tables";
/// In the registry: from each function and read-only table to its id, and from the id back. An id is a hash
/// of the keys that lead to it, so it holds in a later release with more in its libraries.
inline constexpr const char* kFixedObjects = "kerf.fixed_objects";

/// Fills those two, and makes the globals and all other tables read-only.
void seal(lua_State* lua);

/// See changed_locals_of.
[[nodiscard]] std::vector<std::string> changed_locals(lua_State* lua);

}  // namespace kerf::script
