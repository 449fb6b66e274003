#include "server/game/script/source.hpp"

#include <algorithm>

#include "server/game/script/tables.hpp"

namespace kerf::script {
namespace {

constexpr std::string_view kNameLetters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
constexpr const char* kLoading = "kerf.loading";  // In the registry, while `require` works.
constexpr const char* kModules = "kerf.modules";

struct Loading {
  std::string folder;
  const ScriptFinder& find;
};

/// The size of a text in long brackets that `rest` starts with, or else 0.
std::size_t long_text_size(std::string_view rest) {
  const std::size_t second = rest.find_first_not_of('=', 1);
  if (!rest.starts_with('[') || second == std::string_view::npos || rest[second] != '[') return 0;
  const std::string close = ']' + std::string(second - 1, '=') + ']';
  return std::min(rest.find(close, second), rest.size()) + close.size();
}

/// The size of the comment, string, name or other letter that `rest` starts with. It may reach past the end.
std::size_t token_size(std::string_view rest) {
  if (rest.starts_with("--")) {
    const std::size_t text = long_text_size(rest.substr(2));
    return text > 0 ? 2 + text : rest.find_first_of("\r\n");
  }
  if (rest.starts_with('"') || rest.starts_with('\'')) {
    std::size_t size = 1;
    while (size < rest.size() && rest[size] != rest[0]) size += rest[size] == '\\' ? 2 : 1;
    return size + 1;
  }
  return std::max({long_text_size(rest), rest.find_first_not_of(kNameLetters), std::size_t{1}});
}

// No hook or metatable can change what `#` gives for a plain table. So `#x` becomes `_LENGTH^x`, which binds
// in the same way, and calls length_of. No line moves.
std::string with_own_length(lua_State* lua, std::string_view rest) {
  std::string text;
  while (!rest.empty()) {
    const std::string_view token = rest.substr(0, token_size(rest));
    if (token == "_ENV" || token == "_LENGTH")
      raise(lua, "a script cannot use the name " + std::string{token});
    text += token == "#" ? " _LENGTH^" : token;
    rest.remove_prefix(token.size());
  }
  return text;
}

void push_length_operand(lua_State* lua) {
  lua_newuserdatauv(lua, 0, 0);
  lua_createtable(lua, 0, 1);
  lua_pushcfunction(lua, [](lua_State* own) {
    lua_pushinteger(own, length_of(own, 2));
    return 1;
  });
  lua_setfield(lua, -2, "__pow");
  lua_setmetatable(lua, -2);
}

/// Pushes what it returns.
void run_file(lua_State* lua, const std::string& path, std::string_view text) {
  if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
  const auto compile = [&](std::string_view source) {
    if (luaL_loadbufferx(lua, source.data(), source.size(), ('@' + path).c_str(), "t") != LUA_OK)
      Sandbox::of(lua).abort(text_at(lua, -1));
  };
  compile(text);  // As it was written, so that a syntax error quotes the author's own words.
  lua_pop(lua, 1);
  compile("local _LENGTH <const> = ...; return function(...) " + with_own_length(lua, text) + "\nend");
  push_length_operand(lua);
  lua_call(lua, 1, 1);
  lua_call(lua, 0, 1);
}

int require_module(lua_State* lua) {
  std::string name{check_text(lua, 1)};
  lua_settop(lua, 1);
  lua_getfield(lua, LUA_REGISTRYINDEX, kLoading);
  const auto* loading = static_cast<const Loading*>(lua_touserdata(lua, 2));
  if (loading == nullptr)
    raise(lua, "require works only while the script loads; put it at the top of the file");
  std::ranges::replace(name, '.', '/');
  if (name.starts_with('/') || name.find("//") != std::string::npos ||
      name.find_first_not_of(std::string{kNameLetters} + "-/") != std::string::npos) {
    raise(lua, R"(require takes a name such as "util" or "lib.util", of a file beside the script)");
  }
  const std::string path = loading->folder + name + ".lua";
  luaL_getsubtable(lua, LUA_REGISTRYINDEX, kModules);
  if (lua_getfield(lua, 3, path.c_str()) == LUA_TLIGHTUSERDATA) raise(lua, path + " requires itself");
  if (!lua_isnil(lua, -1)) return 1;
  std::string text;
  try {
    text = loading->find(path);
  } catch (const std::invalid_argument& error) {
    Sandbox::of(lua).abort("cannot require " + path + ": " + error.what());
  }
  lua_pushlightuserdata(lua, nullptr);
  lua_setfield(lua, 3, path.c_str());
  run_file(lua, path, text);
  if (lua_isnil(lua, -1)) lua_pushboolean(lua, 1);
  lua_pushvalue(lua, -1);
  lua_setfield(lua, 3, path.c_str());
  return 1;
}

}  // namespace

void run_main_file(lua_State* lua, const std::string& path, const ScriptFinder& find) {
  Loading loading{path.substr(0, path.rfind('/') + 1), find};
  lua_pushlightuserdata(lua, &loading);
  lua_setfield(lua, LUA_REGISTRYINDEX, kLoading);
  lua_register(lua, "require", require_module);
  run_file(lua, path, find(path));
  lua_pop(lua, 1);
  for (const char* key : {kLoading, kModules}) {
    lua_pushnil(lua);
    lua_setfield(lua, LUA_REGISTRYINDEX, key);
  }
}

}  // namespace kerf::script
