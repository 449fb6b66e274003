#include "server/game/script/script_mode.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "server/game/script/conversions.hpp"
#include "server/game/script/libraries.hpp"
#include "server/game/script/loaded.hpp"
#include "server/game/script/saved_state.hpp"
#include "server/game/script/source.hpp"
#include "server/game/script/tables.hpp"

namespace kerf::script {
namespace {

constexpr auto kCallbacks = std::to_array<std::string_view>(
    {"on_start", "on_tick",       "on_timer",   "on_finish",  "choose_team",    "on_join",
     "on_leave", "on_press",      "on_message", "may_stroke", "may_cut",        "may_cut_rope",
     "on_cut",   "on_rope_cut",   "on_bomb",    "on_stroke",  "on_spawn",       "on_fall",
     "on_touch", "on_wall_touch", "on_enter",   "on_exit",    "on_joint_broken"});

/// A name that is not in the list does not compile.
struct Callback {
  consteval Callback(const char* name) {
    while (kCallbacks.at(index) != name) ++index;
  }

  std::size_t index = 0;
};

struct CutIn {
  const Game& game;
  const Cut& cut;
};

void push(lua_State* lua, CutIn in) {
  const Cut& cut = in.cut;
  lua_createtable(lua, 0, 6);
  put(lua, "parent", FragmentIn{in.game.arena(), cut.parent});
  push_fragments(lua, in.game, cut.pieces);
  lua_setfield(lua, -2, "pieces");
  push_list(lua, cut.areas, [lua](double area) { lua_pushnumber(lua, area); });
  lua_setfield(lua, -2, "areas");
  put(lua, "at", cut.at);
  put(lua, "combo", cut.combo);
  put(lua, "fatigue", cut.fatigue);
}

void make_all_read_only(lua_State* lua, std::string_view name) {
  luaL_checkstack(lua, LUA_MINSTACK, nullptr);
  for (lua_pushnil(lua); lua_next(lua, -2) != 0; lua_pop(lua, 1)) {
    if (lua_istable(lua, -1)) make_all_read_only(lua, name);
  }
  make_read_only(lua, -1, name);
}

void load(Sandbox& sandbox, const Arena& arena, const ScriptFinder& find) {
  sandbox.run_free([&](lua_State* lua) {
    open_standard_libraries(lua);
    open_table_library(lua);
    open_game_library(lua);
    push_data(lua, arena.rule_data);
    if (lua_istable(lua, -1)) make_all_read_only(lua, "rules");
    lua_setglobal(lua, "rules");
    script::push(lua, arena);
    make_all_read_only(lua, "arena");
    lua_setglobal(lua, "arena");
    lua_newtable(lua);
    lua_setglobal(lua, "state");
  });
  sandbox.run({}, [&](lua_State* lua) { run_main_file(lua, arena.script->files.front().path, find); });
  sandbox.run_free([](lua_State* lua) {
    for (const std::string_view name : kCallbacks) {
      lua_pushglobaltable(lua);
      push_text(lua, name);
      const int type = lua_rawget(lua, 1);
      if (type != LUA_TNIL && type != LUA_TFUNCTION) raise(lua, std::string{name} + " must be a function");
      lua_settop(lua, 0);
    }
    seal(lua);
    lua_gc(lua, LUA_GCCOLLECT);
  });
}

class ScriptMode final : public Mode {
 public:
  explicit ScriptMode(const Arena& arena) : arena_{arena} {
    load(sandbox_, arena, [&](const std::string& path) {
      const auto file = std::ranges::find(arena.script->files, path, &ScriptFile::path);
      if (file == arena.script->files.end()) throw std::invalid_argument{"the arena does not hold it"};
      return file->text;
    });
    sandbox_.run_free([this](lua_State* lua) {
      lua_pushglobaltable(lua);
      const int globals = push_contents(lua, 1);
      for (std::size_t i = 0; i < kCallbacks.size(); ++i) {
        push_text(lua, kCallbacks[i]);
        lua_rawget(lua, globals);
        functions_[i] = luaL_ref(lua, LUA_REGISTRYINDEX);
      }
    });
  }

  [[nodiscard]] Listening listening() const override {
    return {has("on_touch") || has("on_wall_touch"), has("on_enter") || has("on_exit")};
  }

  void on_start(Game& game) override {
    for (const std::string& line : std::exchange(sandbox_.early_lines, {})) game.log(line);
    tell("on_start", game);
  }
  void on_tick(Game& game) override { tell("on_tick", game); }
  void on_timer(Game& game, std::string_view name) override { tell("on_timer", game, name); }
  void on_finish(Game& game) override { tell("on_finish", game); }

  TeamId choose_team(const Game& game, PlayerId player, TeamId asked) override {
    const auto read = [&](lua_State* lua) {
      if (const Given team{lua, 1, "the team from choose_team"})
        asked = TeamId{static_cast<std::uint8_t>(team.whole(0, 255))};
    };
    call("choose_team", {&game}, read, player, raw(asked));
    return asked;
  }
  void on_join(Game& game, PlayerId player) override { tell("on_join", game, player); }
  void on_leave(Game& game, PlayerId player) override { tell("on_leave", game, player); }
  void on_press(Game& game, PlayerId player, std::string_view key) override {
    tell("on_press", game, player, key);
  }
  void on_message(Game& game, PlayerId player, ByteView message) override {
    tell("on_message", game, player,
         std::string_view{reinterpret_cast<const char*>(message.data()), message.size()});
  }

  Permission may_stroke(const Game& game, PlayerId player, std::span<const Vec2> path) override {
    if (!has("may_stroke")) return true;
    return ask("may_stroke", game, player, WholeStroke{player, {path.begin(), path.end()}});
  }
  bool may_cut(const Game& game, PlayerId player, const Fragment& fragment) override {
    last_answer_ = ask("may_cut", game, player, in(fragment));
    return last_answer_.allowed;
  }
  std::string why_not_cut(const Game&, PlayerId, const Fragment&) override { return last_answer_.reason; }
  Permission may_cut_rope(const Game& game, PlayerId player, const PosedJoint& rope) override {
    return ask("may_cut_rope", game, player, rope.info.name, rope);
  }
  void on_cut(Game& game, const Cut& cut) override { tell("on_cut", game, cut.player, CutIn{game, cut}); }
  void on_rope_cut(Game& game, PlayerId player, const PosedJoint& rope, Vec2 at) override {
    tell("on_rope_cut", game, player, rope.info.name, rope, at);
  }
  void on_bomb(Game& game, PlayerId player, const Fragment& bomb) override {
    tell("on_bomb", game, player, in(bomb));
  }
  void on_stroke(Game& game, const WholeStroke& stroke) override {
    tell("on_stroke", game, stroke.player, stroke);
  }

  void on_spawn(Game& game, FragmentId id) override {
    if (const auto fragment = has("on_spawn") ? game.find(id) : std::nullopt)
      tell("on_spawn", game, in(*fragment));
  }
  void on_fall(Game& game, const Fragment& fragment) override { tell("on_fall", game, in(fragment)); }
  void on_touch(Game& game, const Fragment& a, const Fragment& b, const Touch& touch) override {
    tell("on_touch", game, in(a), in(b), touch);
  }
  void on_wall_touch(Game& game, const Fragment& fragment, const Touch& touch) override {
    tell("on_wall_touch", game, in(fragment), touch);
  }
  void on_enter(Game& game, const Fragment& fragment, const Zone& zone) override {
    tell("on_enter", game, in(fragment), zone.name);
  }
  void on_exit(Game& game, const Fragment& fragment, const Zone& zone) override {
    tell("on_exit", game, in(fragment), zone.name);
  }
  void on_joint_broken(Game& game, const PosedJoint& joint) override {
    tell("on_joint_broken", game, joint.info.name, joint);
  }

  [[nodiscard]] Bytes save() const override {
    Bytes saved;
    try {
      sandbox_.run_free([&](lua_State* lua) { saved = save_state(lua); });
    } catch (const ScriptError& error) {
      throw ScriptError{arena_.script->files.front().path + ": " + error.what()};
    }
    return saved;
  }

  void restore(ByteView saved) override {
    try {
      sandbox_.run_free([&](lua_State* lua) { restore_state(lua, saved); });
    } catch (const ScriptError& error) {
      throw std::invalid_argument{error.what()};
    }
  }

  [[nodiscard]] std::vector<std::string> changed_locals() const {
    std::vector<std::string> names;
    sandbox_.run_free([&](lua_State* lua) { names = script::changed_locals(lua); });
    return names;
  }

 private:
  [[nodiscard]] bool has(Callback callback) const { return functions_[callback.index] != LUA_REFNIL; }
  [[nodiscard]] FragmentIn in(const Fragment& fragment) const { return {arena_, fragment}; }

  /// `read` gets a stack that holds what the script returned.
  void call(Callback callback, Sandbox::Access access, auto read, const auto&... arguments) {
    if (!has(callback)) return;
    access.callback = kCallbacks[callback.index];
    sandbox_.run(access, [&](lua_State* lua) {
      sandbox_.charge(20);
      lua_rawgeti(lua, LUA_REGISTRYINDEX, functions_[callback.index]);
      using script::push;
      (push(lua, arguments), ...);
      lua_call(lua, static_cast<int>(sizeof...(arguments)), LUA_MULTRET);
      luaL_checkstack(lua, LUA_MINSTACK, nullptr);
      read(lua);
    });
  }

  void tell(Callback callback, Game& game, const auto&... arguments) {
    call(callback, {&game, &game}, [](lua_State*) {}, arguments...);
  }

  Permission ask(Callback callback, const Game& game, const auto&... arguments) {
    Permission answer;
    const auto read = [&](lua_State* lua) {
      answer.allowed = lua_gettop(lua) == 0 || lua_toboolean(lua, 1) != 0;
      if (!answer.allowed) answer.reason = text_at(lua, 2);
    };
    call(callback, {&game}, read, arguments...);
    return answer;
  }

  const Arena& arena_;
  mutable Sandbox sandbox_;  // Reading Lua's values needs its stack.
  std::array<int, kCallbacks.size()> functions_{};
  Permission last_answer_;
};

}  // namespace
}  // namespace kerf::script

namespace kerf {

std::unique_ptr<Mode> make_script_mode(const Arena& arena) {
  return std::make_unique<script::ScriptMode>(arena);
}

std::vector<std::string> changed_locals_of(const Mode& mode) {
  const auto* scripted = dynamic_cast<const script::ScriptMode*>(&mode);
  return scripted != nullptr ? scripted->changed_locals() : std::vector<std::string>{};
}

std::vector<ScriptFunction> try_script(const Arena& arena, const ScriptFinder& find) {
  script::Sandbox sandbox;
  script::load(sandbox, arena, find);
  std::vector<ScriptFunction> functions;
  sandbox.run_free([&](lua_State* lua) {
    lua_pushglobaltable(lua);
    const int globals = script::push_contents(lua, 1);
    for (const script::Key& key : script::sorted_keys(lua, globals)) {
      lua_settop(lua, globals);
      key.push(lua);
      if (lua_rawget(lua, globals) != LUA_TFUNCTION || lua_iscfunction(lua, -1) != 0) continue;
      lua_Debug function{};
      lua_getinfo(lua, ">S", &function);
      functions.push_back(
          {std::string{key.text}, function.source + 1, static_cast<std::uint32_t>(function.linedefined)});
    }
  });
  return functions;
}

std::span<const std::string_view> script_callbacks() { return script::kCallbacks; }

}  // namespace kerf
