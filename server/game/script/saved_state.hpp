// A script's `state` as bytes, which are the same for the same state. Checkpoints keep them for good.
#pragma once

#include "server/game/script/sandbox.hpp"

namespace kerf::script {

inline constexpr std::size_t kMaxStateBytes = 64 * 1024;
inline constexpr int kMaxStateDepth = 32;

// Both need a script that has been sealed, and throw std::exception or raise.
[[nodiscard]] Bytes save_state(lua_State* lua);
void restore_state(lua_State* lua, ByteView bytes);

}  // namespace kerf::script
