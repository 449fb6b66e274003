#include "server/game/script/loaded.hpp"

#include <cmath>
#include <deque>
#include <set>

#include "server/game/script/tables.hpp"
#include "server/game/simulation/state_hash.hpp"

namespace kerf::script {
namespace {

// In the registry: a function, the number of one of its upvalues and that one's first value, for each local.
constexpr const char* kLocals = "kerf.locals";

class Sealer {
 public:
  explicit Sealer(lua_State* lua)
      : lua_{lua},
        state_tables_{push_new(kStateTables)},
        fixed_{push_new(kFixedObjects)},
        locals_{push_new(kLocals)} {
    lua_newtable(lua);
    waiting_ = lua_gettop(lua);
    lua_pushglobaltable(lua);
    globals_ = lua_gettop(lua);
  }

  void seal() {
    lua_pushliteral(lua_, "state");
    if (lua_rawget(lua_, globals_) != LUA_TTABLE || !may_stay_writable())
      raise(lua_, "\"state\" must be a table of its own");
    meet({1, "state", true});
    visit_all();
    is_in_state_ = false;
    lua_pushvalue(lua_, globals_);
    meet({2, ""});
    // Strings lead to their library, whatever has become of the global.
    lua_pushliteral(lua_, "");
    luaL_getmetafield(lua_, -1, "__index");
    meet({3, "string"});
    lua_settop(lua_, globals_);
    queue_.insert(queue_.end(), later_.begin(), later_.end());
    visit_all();
  }

 private:
  struct Visit {
    std::uint64_t id = 0;
    std::string name;  // Of the global or local that leads to it.
    bool is_state = false;
    lua_Integer slot = 0;  // In `waiting_`.
  };

  int push_new(const char* key) {
    lua_newtable(lua_);
    lua_pushvalue(lua_, -1);
    lua_setfield(lua_, LUA_REGISTRYINDEX, key);
    return lua_gettop(lua_);
  }

  static std::uint64_t id_under(const Visit& parent, std::uint32_t kind, std::string_view text,
                                double number = 0) {
    StateHash hash;
    hash.add(parent.id);
    hash.add(kind);
    hash.add_text(text);
    hash.add_real(number);
    return hash.value();
  }

  bool may_stay_writable() {
    return lua_istable(lua_, -1) && !is_read_only(lua_, -1) && lua_rawequal(lua_, -1, globals_) == 0;
  }

  /// Pops a value, and queues it if it is a table or a function.
  void meet(Visit visit) {
    if (!lua_istable(lua_, -1) && !lua_isfunction(lua_, -1)) {
      lua_pop(lua_, 1);
      return;
    }
    visit.is_state = visit.is_state && may_stay_writable();
    lua_rawseti(lua_, waiting_, visit.slot = ++slots_);
    (is_in_state_ && !visit.is_state ? later_ : queue_).push_back(std::move(visit));
  }

  void visit_all() {
    for (; !queue_.empty(); queue_.pop_front(), lua_settop(lua_, globals_)) {
      const Visit& visit = queue_.front();
      lua_rawgeti(lua_, waiting_, visit.slot);
      const int object = lua_gettop(lua_);
      if (!seen_.insert(lua_topointer(lua_, object)).second) continue;
      if (visit.is_state) {
        lua_pushvalue(lua_, object);
        lua_rawseti(lua_, state_tables_, ++state_count_);
      } else {
        give_id(object, visit.id);
      }
      if (lua_istable(lua_, object)) {
        visit_table(object, visit);
      } else if (lua_iscfunction(lua_, object) == 0) {
        visit_function(object, visit);
      } else if (lua_getupvalue(lua_, object, 2) != nullptr) {
        raise(lua_, '"' + visit.name + "\" keeps an iterator, whose place a crash would lose");
      }
    }
  }

  void give_id(int object, std::uint64_t id) {
    // Two huge integer keys can hash alike.
    for (; lua_rawgeti(lua_, fixed_, static_cast<lua_Integer>(id)) != LUA_TNIL; ++id) lua_pop(lua_, 1);
    lua_copy(lua_, object, -1);
    lua_rawseti(lua_, fixed_, static_cast<lua_Integer>(id));
    lua_pushvalue(lua_, object);
    lua_pushinteger(lua_, static_cast<lua_Integer>(id));
    lua_rawset(lua_, fixed_);
  }

  void visit_table(int table, const Visit& visit) {
    const int contents = push_contents(lua_, table);
    if (has_unordered_key(lua_, contents)) raise(lua_, '"' + visit.name + "\" " + kUnorderedKey);
    for (const Key& key : sorted_keys(lua_, contents)) {
      key.push(lua_);
      lua_rawget(lua_, contents);
      const std::string_view name = !visit.name.empty() ? visit.name
                                    : key.text.empty()  ? "_G"
                                                        : key.text.substr(0, 64);
      meet({id_under(visit, raw(key.kind), key.text, key.real), std::string{name}, visit.is_state});
    }
    if (is_read_only(lua_, table)) return;
    const std::string name = visit.name.empty() ? "_G" : visit.name;
    push_script_metatable(lua_, table);
    meet({id_under(visit, 'm', ""), name});
    for (const char* metamethod : kMetamethods) {
      if (luaL_getmetafield(lua_, table, metamethod) != LUA_TNIL)
        meet({id_under(visit, 'm', metamethod), name});
    }
    if (!visit.is_state) make_read_only(lua_, table, visit.name);
  }

  void visit_function(int function, const Visit& visit) {
    for (int number = 1; const char* name = lua_getupvalue(lua_, function, number); ++number) {
      if (seen_.insert(lua_upvalueid(lua_, function, number)).second) {
        lua_pushvalue(lua_, function);
        lua_rawseti(lua_, locals_, ++local_slots_);
        lua_pushinteger(lua_, number);
        lua_rawseti(lua_, locals_, ++local_slots_);
        lua_pushvalue(lua_, -1);
        lua_rawseti(lua_, locals_, ++local_slots_);
      }
      meet({id_under(visit, 'u', name), std::string{name}.substr(0, 64)});
    }
  }

  lua_State* lua_;
  int state_tables_;  // These five are places on the stack.
  int fixed_;
  int locals_;
  int waiting_ = 0;
  int globals_ = 0;
  lua_Integer slots_ = 0;
  lua_Integer state_count_ = 0;
  lua_Integer local_slots_ = 0;
  bool is_in_state_ = true;
  std::deque<Visit> queue_;
  std::deque<Visit> later_;  // What `state` leads to, and cannot change.
  std::set<const void*> seen_;
};

}  // namespace

void seal(lua_State* lua) {
  Sealer{lua}.seal();
  lua_settop(lua, 0);
}

std::vector<std::string> changed_locals(lua_State* lua) {
  std::vector<std::string> changed;
  lua_getfield(lua, LUA_REGISTRYINDEX, kLocals);
  for (lua_Integer slot = 1; lua_rawgeti(lua, 1, slot) == LUA_TFUNCTION; slot += 3, lua_settop(lua, 1)) {
    lua_rawgeti(lua, 1, slot + 1);
    const char* name = lua_getupvalue(lua, 2, static_cast<int>(lua_tointeger(lua, 3)));
    lua_rawgeti(lua, 1, slot + 2);
    const bool stays_nan = std::isnan(lua_tonumber(lua, -1)) && std::isnan(lua_tonumber(lua, -2));
    if (lua_rawequal(lua, -1, -2) != 0 || stays_nan) continue;
    lua_Debug function{};
    lua_pushvalue(lua, 2);
    lua_getinfo(lua, ">S", &function);
    changed.push_back(std::string{function.source + 1} + ':' + std::to_string(function.linedefined) + ": " +
                      name);
  }
  return changed;
}

}  // namespace kerf::script
