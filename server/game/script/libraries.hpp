// What a script finds among its globals. Each function either is Lua's own behind a charge, or is ours
// because Lua's could run for long or give another answer on another run.
#pragma once

#include "server/game/script/sandbox.hpp"

namespace kerf::script {

/// The base functions, `math`, `string` and `utf8`.
void open_standard_libraries(lua_State* lua);
void open_table_library(lua_State* lua);
/// Into the table on top of the stack.
void add_pattern_functions(lua_State* lua);
void open_game_library(lua_State* lua);

/// Pushes what `tostring` gives.
std::string_view push_spelled(lua_State* lua, int index);

/// These two raise while the script loads, and the second in a callback that may only look.
[[nodiscard]] const Game& view_of(lua_State* lua);
[[nodiscard]] Game& game_of(lua_State* lua);

}  // namespace kerf::script
