// What a fuzzer runs. docs/security.md says what each target reaches, and what it holds the code to.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "protocol/units.hpp"

namespace kerf::fuzz {

struct Target {
  std::string_view name;
  /// Takes any bytes, and aborts if a property is broken. True if they reached the deepest code, as each seed
  /// must.
  bool (*run)(ByteView input);
  std::vector<Bytes> (*seeds)();
  /// A custom mutator, for a format that most random changes break. It returns nothing if it has no change.
  Bytes (*mutate)(ByteView input, unsigned seed) = nullptr;
};

Target arena_target();
Target channel_target();
Target checkpoint_target();
Target cut_target();
Target dense_target();
Target http_target();
Target lua_target();
Target netcode_target();
Target poses_target();
Target replay_target();
Target session_target();
Target sprite_target();
Target websocket_target();

inline std::vector<Target> all_targets() {
  return {arena_target(),   channel_target(), checkpoint_target(), cut_target(),   dense_target(),
          http_target(),    lua_target(),     netcode_target(),    poses_target(), replay_target(),
          session_target(), sprite_target(),  websocket_target()};
}

}  // namespace kerf::fuzz
