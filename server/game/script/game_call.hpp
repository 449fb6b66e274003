// One call that a script makes on `game`.
#pragma once

#include <span>

#include "server/game/script/conversions.hpp"
#include "server/game/script/libraries.hpp"

namespace kerf::script {

/// Read the arguments in turn, and never two within one call of C++: compilers differ on which comes first,
/// and so on which error is raised.
class Call {
 public:
  explicit Call(lua_State* state) : lua{state}, arguments{lua_gettop(state)} {
    lua_settop(lua, kMaxArguments);
  }

  [[nodiscard]] Given argument(int number, const char* name) const { return {lua, number, name}; }
  [[nodiscard]] const Game& view() const { return view_of(lua); }
  [[nodiscard]] Game& game() const { return game_of(lua); }
  /// The call returns whatever it has pushed last, if it has pushed anything.
  void give(const auto& value) const { push(lua, value); }

  static constexpr int kMaxArguments = 4;
  lua_State* lua;
  int arguments;  // As it was called.
};

struct GameFunction {
  const char* name;
  std::int64_t steps;  // Besides those for what it reads and gives.
  bool gives;
  void (*run)(const Call& call);
};

/// The round, the players and the prompts.
[[nodiscard]] std::span<const GameFunction> round_functions();
/// Fragments and joints.
[[nodiscard]] std::span<const GameFunction> world_functions();

}  // namespace kerf::script
