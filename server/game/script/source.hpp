// Runs a script's files.
#pragma once

#include "server/game/script/sandbox.hpp"
#include "server/game/script/script_mode.hpp"

namespace kerf::script {

/// Runs the file at `path`, with a `require` that works until this returns.
void run_main_file(lua_State* lua, const std::string& path, const ScriptFinder& find);

}  // namespace kerf::script
