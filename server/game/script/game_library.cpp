#include "server/game/script/game_call.hpp"

namespace kerf::script {
namespace {

int call_game(lua_State* lua) {
  const auto& function = *static_cast<const GameFunction*>(lua_touserdata(lua, lua_upvalueindex(1)));
  Sandbox& sandbox = Sandbox::of(lua);
  sandbox.charge(function.steps);
  try {
    function.run(Call{lua});
  } catch (const std::exception& error) {
    sandbox.pass_on_abort();  // A callback that the call led to has failed.
    raise(lua, std::string{"game."} + function.name + ": " + error.what());
  }
  return function.gives ? 1 : 0;
}

}  // namespace

const Game& view_of(lua_State* lua) {
  const Game* view = Sandbox::of(lua).access().view;
  if (view == nullptr) raise(lua, "there is no game yet while the script loads; do this in on_start");
  return *view;
}

Game& game_of(lua_State* lua) {
  static_cast<void>(view_of(lua));
  const Sandbox::Access& access = Sandbox::of(lua).access();
  if (access.game == nullptr)
    raise(lua,
          std::string{access.callback} + " may look at the game, but not change it or draw a random number");
  return *access.game;
}

void open_game_library(lua_State* lua) {
  lua_newtable(lua);
  for (const auto functions : {round_functions(), world_functions()}) {
    for (const GameFunction& function : functions) {
      lua_pushlightuserdata(lua, const_cast<GameFunction*>(&function));
      lua_pushcclosure(lua, call_game, 1);
      lua_setfield(lua, -2, function.name);
    }
  }
  lua_setglobal(lua, "game");
}

}  // namespace kerf::script
