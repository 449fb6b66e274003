#include <algorithm>
#include <cmath>

#include "server/game/script/libraries.hpp"
#include "server/game/script/tables.hpp"

namespace kerf::script {
namespace {

constexpr std::int64_t kStepsPerCall = 4;

/// Calls Lua's own function, which is the first upvalue, and charges for all that it is given and gives.
int call_charged(lua_State* lua) {
  Sandbox& sandbox = Sandbox::of(lua);
  std::size_t bytes = 0;
  for (int i = lua_gettop(lua); i > 0; --i) bytes += lua_type(lua, i) == LUA_TSTRING ? lua_rawlen(lua, i) : 0;
  sandbox.charge(kStepsPerCall + lua_gettop(lua));
  sandbox.charge_bytes(bytes);
  const int results = lua_tocfunction(lua, lua_upvalueindex(1))(lua);
  sandbox.charge(results);
  return results;
}

// Only the length of the result matters to these two, and not that of the text.
int call_charged_by_result(lua_State* lua) {
  const int results = lua_tocfunction(lua, lua_upvalueindex(1))(lua);
  Sandbox::of(lua).charge(kStepsPerCall + results);
  return results;
}

int string_rep(lua_State* lua) {
  const auto times =
      static_cast<std::size_t>(std::clamp<lua_Integer>(luaL_checkinteger(lua, 2), 0, kMaxStringBytes + 1));
  const std::size_t separator = lua_isnoneornil(lua, 3) ? 0 : check_text(lua, 3).size();
  check_string_size(
      lua, std::max(times, times * check_text(lua, 1).size() + (times > 0 ? times - 1 : 0) * separator));
  Sandbox::of(lua).charge_bytes(times);
  return call_charged(lua);
}

int string_format(lua_State* lua) {
  const std::string_view format = check_text(lua, 1);
  int argument = 1;
  for (std::size_t at = format.find('%'); at != std::string_view::npos; at = format.find('%', at + 1)) {
    at = format.find_first_not_of("-+ #0123456789.", at + 1);
    if (at == std::string_view::npos) break;
    if (format[at] == 'p') raise(lua, "%p would show an address, which differs from run to run");
    if (format[at] == '%' || ++argument > lua_gettop(lua)) continue;
    Sandbox::of(lua).charge(16);
    if (format[at] != 's') continue;
    push_spelled(lua, argument);
    lua_replace(lua, argument);
  }
  return call_charged(lua);
}

// A size in its format is padded out, however short the text is.
int string_pack(lua_State* lua) {
  std::size_t total = 0;
  std::size_t size = 0;
  for (const char letter : check_text(lua, 1)) {
    const bool is_digit = letter >= '0' && letter <= '9';
    total += is_digit ? 0 : size;
    size = is_digit ? size * 10 + static_cast<std::size_t>(letter - '0') : 0;
    check_string_size(lua, total + size);
  }
  return call_charged(lua);
}

int math_random(lua_State* lua) {
  const int arguments = lua_gettop(lua);
  const lua_Integer low = arguments > 1 ? luaL_checkinteger(lua, 1) : 1;
  const lua_Integer high = arguments > 0 ? luaL_checkinteger(lua, std::min(arguments, 2)) : 1;
  luaL_argcheck(lua, low <= high, arguments, "interval is empty");
  const double share = game_of(lua).random();
  if (arguments == 0) {
    lua_pushnumber(lua, share);
    return 1;
  }
  const std::uint64_t span = static_cast<std::uint64_t>(high) - static_cast<std::uint64_t>(low);
  const auto offset = static_cast<std::uint64_t>(share * (static_cast<double>(span) + 1));
  const std::uint64_t drawn = static_cast<std::uint64_t>(low) + std::min(offset, span);
  lua_pushinteger(lua, static_cast<lua_Integer>(drawn));
  return 1;
}

int base_tostring(lua_State* lua) {
  luaL_checkany(lua, 1);
  Sandbox::of(lua).charge(16);
  push_spelled(lua, 1);
  return 1;
}

int base_print(lua_State* lua) {
  constexpr std::size_t kMaxEarlyLines = 16;
  Sandbox& sandbox = Sandbox::of(lua);
  std::string line;
  for (int i = 1; i <= lua_gettop(lua); ++i) {
    line += i > 1 ? " " : "";
    line += push_spelled(lua, i);
    lua_pop(lua, 1);
    check_string_size(lua, line.size());
    sandbox.charge(16);
  }
  sandbox.charge_bytes(line.size());
  if (const Game* game = sandbox.access().view) {
    game->log(line);
  } else if (sandbox.early_lines.size() < kMaxEarlyLines) {
    sandbox.early_lines.push_back(std::move(line));
  }
  return 0;
}

int base_next(lua_State* lua) {
  luaL_checktype(lua, 1, LUA_TTABLE);
  lua_settop(lua, 2);
  const std::optional<Key> last = lua_isnil(lua, 2) ? std::nullopt : std::optional{Key::at(lua, 2)};
  const int contents = push_contents(lua, 1);
  std::optional<Key> next;
  std::size_t work = kStepsPerCall;
  for (lua_pushnil(lua); lua_next(lua, contents) != 0; lua_pop(lua, 1)) {
    const Key key = Key::at(lua, -2);
    work += 3 + key.text.size() / 64;
    if ((!last || last->precedes(key)) && (!next || key.precedes(*next))) next = key;
  }
  Sandbox::of(lua).charge(static_cast<std::int64_t>(work));
  if (!next) {
    lua_pushnil(lua);
    return 1;
  }
  next->push(lua);
  lua_pushvalue(lua, -1);
  lua_rawget(lua, contents);
  return 2;
}

// Its upvalues are the contents, their keys in order, and how many of those it has passed.
int next_pair(lua_State* lua) {
  for (lua_Integer at = lua_tointeger(lua, lua_upvalueindex(3)) + 1;; ++at) {
    lua_settop(lua, 0);
    Sandbox::of(lua).charge(2);
    if (lua_rawgeti(lua, lua_upvalueindex(2), at) == LUA_TNIL) return 1;
    lua_pushinteger(lua, at);
    lua_replace(lua, lua_upvalueindex(3));
    lua_pushvalue(lua, 1);
    if (lua_rawget(lua, lua_upvalueindex(1)) != LUA_TNIL) return 2;
  }
}

int base_pairs(lua_State* lua) {
  luaL_checktype(lua, 1, LUA_TTABLE);
  if (luaL_getmetafield(lua, 1, "__pairs") != LUA_TNIL) {
    lua_pushvalue(lua, 1);
    lua_call(lua, 1, 3);
    return 3;
  }
  Sandbox::of(lua).charge(16);
  const std::vector<Key> keys = sorted_keys(lua, push_contents(lua, 1));
  lua_createtable(lua, static_cast<int>(keys.size()), 0);
  lua_Integer count = 0;
  for (const Key& key : keys) {
    key.push(lua);
    lua_rawseti(lua, -2, ++count);
  }
  lua_pushinteger(lua, 0);
  lua_pushcclosure(lua, next_pair, 3);
  return 1;
}

/// Calls the function at `first`, and puts in its place whether that went well.
int call_protected(lua_State* lua, int first) {
  constexpr std::int64_t kStepsPerError = 2000;  // Unwinding is slow.
  Sandbox& sandbox = Sandbox::of(lua);
  sandbox.charge(kStepsPerCall + lua_gettop(lua));
  const int status = lua_pcall(lua, lua_gettop(lua) - first, LUA_MULTRET, 0);
  luaL_checkstack(lua, 4, nullptr);
  sandbox.pass_on_abort(status);
  if (status != LUA_OK) sandbox.charge(kStepsPerError);
  lua_pushboolean(lua, status == LUA_OK ? 1 : 0);
  lua_insert(lua, first);
  return lua_gettop(lua) - first + 1;
}

int base_pcall(lua_State* lua) {
  luaL_checkany(lua, 1);
  return call_protected(lua, 1);
}

// Lua may run a real handler with its hook off. With no `debug`, a script cannot tell that this one runs
// later.
int base_xpcall(lua_State* lua) {
  luaL_checktype(lua, 2, LUA_TFUNCTION);
  lua_pushvalue(lua, 2);
  lua_copy(lua, 1, 2);
  lua_replace(lua, 1);
  const int results = call_protected(lua, 2);
  if (lua_toboolean(lua, 2) != 0) return results;
  lua_pushvalue(lua, 1);
  lua_insert(lua, 3);
  lua_call(lua, 1, 1);
  return 2;
}

int base_getmetatable(lua_State* lua) {
  luaL_checkany(lua, 1);
  if (lua_istable(lua, 1)) {
    push_script_metatable(lua, 1);
  } else {
    lua_pushnil(lua);
  }
  return 1;
}

// The copy keeps a script from making a table weak later, by a change to its metatable.
int base_setmetatable(lua_State* lua) {
  luaL_checktype(lua, 1, LUA_TTABLE);
  luaL_argexpected(lua, lua_isnil(lua, 2) || lua_istable(lua, 2), 2, "nil or table");
  if (is_read_only(lua, 1)) raise(lua, "the table is read-only once the script has loaded");
  Sandbox::of(lua).charge(64);
  lua_settop(lua, 2);
  if (lua_istable(lua, 2)) {
    const int given = push_contents(lua, 2);
    const auto push_field = [&](const char* name) {
      lua_pushstring(lua, name);
      return lua_rawget(lua, given);
    };
    for (const char* name : {"__gc", "__mode", "__close"}) {
      if (push_field(name) != LUA_TNIL) raise(lua, std::string{"a script cannot use "} + name);
    }
    push_real_metatable(lua, 2);
    for (const char* name : kMetamethods) {
      if (push_field(name) == LUA_TNIL) {
        lua_pop(lua, 1);
      } else {
        lua_setfield(lua, -2, name);
      }
    }
  }
  lua_setmetatable(lua, 1);
  lua_settop(lua, 1);
  return 1;
}

/// Pushes one of Lua's libraries, with only the functions that are named.
void push_library(lua_State* lua, lua_CFunction open, std::initializer_list<std::string_view> kept) {
  lua_pushcfunction(lua, open);
  lua_call(lua, 0, 1);
  for (lua_pushnil(lua); lua_next(lua, -2) != 0; lua_pop(lua, 1)) {
    if (std::ranges::count(kept, text_at(lua, -2)) > 0) continue;
    lua_pushvalue(lua, -2);
    lua_pushnil(lua);
    lua_rawset(lua, -5);
  }
}

void wrap(lua_State* lua, lua_CFunction wrapper, std::initializer_list<const char*> names) {
  for (const char* name : names) {
    lua_getfield(lua, -1, name);
    lua_pushcclosure(lua, wrapper, 1);
    lua_setfield(lua, -2, name);
  }
}

}  // namespace

std::string_view push_spelled(lua_State* lua, int index) {
  if (luaL_callmeta(lua, index, "__tostring") != 0) {
    if (lua_type(lua, -1) != LUA_TSTRING) raise(lua, "'__tostring' must return a string");
  } else if (lua_istable(lua, index) || lua_isfunction(lua, index)) {
    lua_pushstring(lua, luaL_typename(lua, index));
  } else if (lua_type(lua, index) == LUA_TNUMBER && std::isnan(lua_tonumber(lua, index))) {
    lua_pushliteral(lua, "nan");  // Its sign depends on the processor.
  } else {
    luaL_tolstring(lua, index, nullptr);
  }
  return text_at(lua, -1);
}

void open_standard_libraries(lua_State* lua) {
  static constexpr std::array<luaL_Reg, 9> kOwn{{{"getmetatable", base_getmetatable},
                                                 {"next", base_next},
                                                 {"pairs", base_pairs},
                                                 {"pcall", base_pcall},
                                                 {"print", base_print},
                                                 {"setmetatable", base_setmetatable},
                                                 {"tostring", base_tostring},
                                                 {"xpcall", base_xpcall},
                                                 {nullptr, nullptr}}};
  push_library(lua, luaopen_base,
               {"_G", "_VERSION", "assert", "error", "ipairs", "rawequal", "select", "tonumber", "type"});
  wrap(lua, call_charged, {"assert", "select", "tonumber"});
  luaL_setfuncs(lua, kOwn.data(), 0);
  lua_pop(lua, 1);

  push_library(lua, luaopen_math,
               {"abs",  "acos", "asin", "atan", "ceil",       "cos",  "deg",        "exp",  "floor",
                "fmod", "huge", "log",  "max",  "maxinteger", "min",  "mininteger", "modf", "pi",
                "rad",  "sin",  "sqrt", "tan",  "tointeger",  "type", "ult"});
  wrap(lua, call_charged, {"max", "min"});
  lua_pushcfunction(lua, math_random);
  lua_setfield(lua, -2, "random");
  lua_setglobal(lua, "math");

  push_library(lua, luaopen_string,
               {"byte", "char", "format", "len", "lower", "pack", "packsize", "rep", "reverse", "sub",
                "unpack", "upper"});
  wrap(lua, call_charged, {"char", "lower", "packsize", "reverse", "unpack", "upper"});
  wrap(lua, call_charged_by_result, {"byte", "sub"});
  wrap(lua, string_format, {"format"});
  wrap(lua, string_pack, {"pack"});
  wrap(lua, string_rep, {"rep"});
  add_pattern_functions(lua);
  lua_setglobal(lua, "string");

  push_library(lua, luaopen_utf8, {"char", "charpattern", "codepoint", "codes", "len", "offset"});
  wrap(lua, call_charged, {"char", "codepoint", "codes", "len", "offset"});
  lua_setglobal(lua, "utf8");
}

}  // namespace kerf::script
