#include "server/game/script/tables.hpp"

#include <algorithm>
#include <bit>
#include <limits>

namespace kerf::script {
namespace {

// The integer keys of a real metatable.
constexpr int kScriptMetatable = 1;
constexpr int kContents = 2;
constexpr int kName = 3;

/// Pushes it, or nil.
int push_slot(lua_State* lua, int table, int slot) {
  if (lua_getmetatable(lua, table) == 0) {
    lua_pushnil(lua);
    return LUA_TNIL;
  }
  const int type = lua_rawgeti(lua, -1, slot);
  lua_remove(lua, -2);
  return type;
}

int refuse_write(lua_State* lua) {
  push_slot(lua, 1, kName);
  raise(lua, '"' + std::string{text_at(lua, -1)} +
                 R"(" is read-only once the script has loaded; keep what changes in "state")");
}

int write_global(lua_State* lua) {
  const std::string name{lua_type(lua, 2) == LUA_TSTRING ? text_at(lua, 2) : "?"};
  if (name != "state") {
    raise(lua, "cannot set the global \"" + name +
                   "\" once the script has loaded; make it local, or use state." + name);
  }
  if (!lua_istable(lua, 3)) raise(lua, "\"state\" must be a table");
  push_contents(lua, 1);
  lua_insert(lua, 2);
  lua_rawset(lua, 2);
  return 0;
}

// The script's own __index must get the read-only table, and never its contents.
int index_then_call(lua_State* lua) {
  const int contents = push_contents(lua, 1);
  lua_pushvalue(lua, 2);
  if (lua_rawget(lua, contents) != LUA_TNIL) return 1;
  lua_settop(lua, 2);
  lua_pushvalue(lua, lua_upvalueindex(1));
  lua_insert(lua, 1);
  lua_call(lua, 2, 1);
  return 1;
}

// Lua's own answer, for a table with holes, depends on how the table was built.
lua_Integer border_of(lua_State* lua, int contents) {
  std::int64_t probes = 0;
  const auto has = [&](lua_Integer key) {
    ++probes;
    const bool found = lua_rawgeti(lua, contents, key) != LUA_TNIL;
    lua_pop(lua, 1);
    return found;
  };
  lua_Integer present = 0;
  lua_Integer absent = 1;
  for (; has(absent); absent *= 2) {
    present = absent;
    if (absent > std::numeric_limits<lua_Integer>::max() / 2) raise(lua, "the table is too long");
  }
  while (absent - present > 1) {
    const lua_Integer middle = present + (absent - present) / 2;
    (has(middle) ? present : absent) = middle;
  }
  // Stepping over a few nils gives what Lua mostly does for { 1, nil, 3 }.
  constexpr lua_Integer kLongestHole = 4;
  for (lua_Integer next = present + 2; next <= present + 1 + kLongestHole; ++next) {
    if (has(next)) present = next;
  }
  Sandbox::of(lua).charge(probes);
  return present;
}

}  // namespace

Key Key::at(lua_State* lua, int index) {
  switch (lua_type(lua, index)) {
    case LUA_TBOOLEAN:
      return {.kind = Kind::kFlag, .whole = lua_toboolean(lua, index)};
    case LUA_TNUMBER:
      return {Kind::kNumber, lua_isinteger(lua, index) != 0, lua_tointeger(lua, index),
              lua_tonumber(lua, index)};
    case LUA_TSTRING:
      return {.kind = Kind::kText, .text = text_at(lua, index)};
    default:
      raise(lua, std::string{"a table "} + kUnorderedKey);
  }
}

void Key::push(lua_State* lua) const {
  if (kind == Kind::kText) {
    push_text(lua, text);
  } else if (kind == Kind::kFlag) {
    lua_pushboolean(lua, static_cast<int>(whole));
  } else if (is_whole) {
    lua_pushinteger(lua, whole);
  } else {
    lua_pushnumber(lua, real);
  }
}

bool Key::precedes(const Key& other) const {
  if (kind != other.kind) return kind < other.kind;
  if (kind == Kind::kText) return text < other.text;
  if (real != other.real) return real < other.real;
  // A huge integer may round to another number, and a float that is a key is never within their range.
  return is_whole != other.is_whole ? is_whole : whole < other.whole;
}

int push_contents(lua_State* lua, int index) {
  index = lua_absindex(lua, index);
  luaL_checkstack(lua, LUA_MINSTACK, nullptr);
  if (push_slot(lua, index, kContents) == LUA_TNIL) lua_copy(lua, index, -1);
  return lua_gettop(lua);
}

bool has_unordered_key(lua_State* lua, int contents) {
  bool found = false;
  for (lua_pushnil(lua); lua_next(lua, contents) != 0; lua_pop(lua, 1))
    found |= lua_type(lua, -2) >= LUA_TTABLE;
  return found;
}

std::vector<Key> sorted_keys(lua_State* lua, int contents) {
  std::vector<Key> keys;
  std::size_t bytes = 0;
  for (lua_pushnil(lua); lua_next(lua, contents) != 0; lua_pop(lua, 1))
    bytes += keys.emplace_back(Key::at(lua, -2)).text.size();
  Sandbox::of(lua).charge(
      static_cast<std::int64_t>((keys.size() + bytes / 64) * (2 + std::bit_width(keys.size()))));
  std::ranges::sort(keys, &Key::precedes);
  return keys;
}

lua_Integer length_of(lua_State* lua, int index) {
  index = lua_absindex(lua, index);
  if (lua_type(lua, index) == LUA_TSTRING) return static_cast<lua_Integer>(lua_rawlen(lua, index));
  if (!lua_istable(lua, index))
    raise(lua, std::string{"attempt to get length of a "} + luaL_typename(lua, index) + " value");
  if (luaL_getmetafield(lua, index, "__len") != LUA_TNIL) {
    lua_pop(lua, 1);
    return luaL_len(lua, index);
  }
  const lua_Integer border = border_of(lua, push_contents(lua, index));
  lua_pop(lua, 1);
  return border;
}

void push_script_metatable(lua_State* lua, int table) { push_slot(lua, table, kScriptMetatable); }

void push_real_metatable(lua_State* lua, int index) {
  lua_pushvalue(lua, index);
  lua_createtable(lua, 1, 1);
  lua_insert(lua, -2);
  lua_rawseti(lua, -2, kScriptMetatable);
}

bool is_read_only(lua_State* lua, int table) {
  const bool has_contents = push_slot(lua, table, kContents) != LUA_TNIL;
  lua_pop(lua, 1);
  return has_contents;
}

void make_read_only(lua_State* lua, int table, std::string_view name) {
  table = lua_absindex(lua, table);
  luaL_checkstack(lua, LUA_MINSTACK, nullptr);
  lua_newtable(lua);
  const int contents = lua_gettop(lua);
  for (lua_pushnil(lua); lua_next(lua, table) != 0;) {
    lua_pushvalue(lua, -2);
    lua_insert(lua, -2);
    lua_rawset(lua, contents);
    lua_pushvalue(lua, -1);
    lua_pushnil(lua);
    lua_rawset(lua, table);
  }
  if (lua_getmetatable(lua, table) == 0) lua_createtable(lua, kName, 2);
  const int metatable = lua_gettop(lua);
  const int inherited = lua_getfield(lua, metatable, "__index");
  if (inherited == LUA_TFUNCTION) {
    lua_pushcclosure(lua, index_then_call, 1);
  } else {
    if (inherited != LUA_TNIL) {
      lua_createtable(lua, 0, 1);
      lua_pushvalue(lua, -2);
      lua_setfield(lua, -2, "__index");
      lua_setmetatable(lua, contents);
    }
    lua_copy(lua, contents, -1);
  }
  lua_setfield(lua, metatable, "__index");
  lua_pushcfunction(lua, name.empty() ? write_global : refuse_write);
  lua_setfield(lua, metatable, "__newindex");
  lua_pushvalue(lua, contents);
  lua_rawseti(lua, metatable, kContents);
  push_text(lua, name);
  lua_rawseti(lua, metatable, kName);
  lua_setmetatable(lua, table);
  lua_pop(lua, 1);
}

}  // namespace kerf::script
