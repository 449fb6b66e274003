// string.find, match, gmatch and gsub.
#include <algorithm>
#include <array>

#include "server/game/script/libraries.hpp"
#include "server/game/script/pattern.hpp"

namespace kerf::script {
namespace {

struct Found {
  std::size_t begin = 0;
  std::size_t end = 0;
};

/// From 0. It may lie past the text's end.
std::size_t start_in(lua_State* lua, int argument, std::string_view text) {
  const lua_Integer position = luaL_optinteger(lua, argument, 1);
  if (position > 0) return static_cast<std::size_t>(position - 1);
  return position == 0 ? 0 : static_cast<std::size_t>(std::max<lua_Integer>(std::ssize(text) + position, 0));
}

bool take_anchor(std::string_view& source) {
  const bool is_anchored = source.starts_with('^');
  if (is_anchored) source.remove_prefix(1);
  return is_anchored;
}

/// The first match from `from` on, but not an empty one right after the last match.
std::optional<Found> search_in(Pattern& pattern, std::string_view text, std::size_t from, bool is_anchored,
                               std::optional<std::size_t> last_end = {}) {
  for (std::size_t at = from; at <= text.size() && (at == from || !is_anchored); ++at) {
    const std::optional<std::size_t> end = pattern.match(text, at);
    if (end && end != last_end) return Found{at, *end};
  }
  return std::nullopt;
}

void push_capture(lua_State* lua, std::string_view text, Pattern::Capture capture) {
  if (capture.is_position) {
    lua_pushinteger(lua, static_cast<lua_Integer>(capture.begin) + 1);
  } else {
    push_text(lua, text.substr(capture.begin, capture.end - capture.begin));
  }
}

/// The whole match stands in for them if there are none.
std::vector<Pattern::Capture> captures_of(const Pattern& pattern, Found found) {
  return pattern.captures().empty() ? std::vector<Pattern::Capture>{{found.begin, found.end}}
                                    : pattern.captures();
}

int push_captures(lua_State* lua, std::string_view text, const std::vector<Pattern::Capture>& captures) {
  luaL_checkstack(lua, static_cast<int>(captures.size()), nullptr);
  for (const Pattern::Capture capture : captures) push_capture(lua, text, capture);
  return static_cast<int>(captures.size());
}

int push_none(lua_State* lua) {
  lua_pushnil(lua);
  return 1;
}

int push_range(lua_State* lua, Found found) {
  lua_pushinteger(lua, static_cast<lua_Integer>(found.begin) + 1);
  lua_pushinteger(lua, static_cast<lua_Integer>(found.end));
  return 2;
}

int string_find(lua_State* lua) {
  const std::string_view text = check_text(lua, 1);
  std::string_view source = check_text(lua, 2);
  const std::size_t start = start_in(lua, 3, text);
  Sandbox::of(lua).charge_bytes(source.size());
  if (lua_toboolean(lua, 4) != 0 || source.find_first_of("^$*+?.([%-") == std::string_view::npos) {
    for (std::size_t at = start; at + source.size() <= text.size(); ++at) {
      const std::string_view rest = text.substr(at);
      const auto alike = std::ranges::mismatch(source, rest).in1 - source.begin();
      Sandbox::of(lua).charge(1 + alike / kBytesPerStep);
      if (alike == std::ssize(source)) return push_range(lua, {at, at + source.size()});
    }
    return push_none(lua);
  }
  const bool is_anchored = take_anchor(source);
  Pattern pattern{lua, source};
  const std::optional<Found> found = search_in(pattern, text, start, is_anchored);
  if (!found) return push_none(lua);
  const int range = push_range(lua, *found);
  return range + push_captures(lua, text, pattern.captures());
}

int string_match(lua_State* lua) {
  const std::string_view text = check_text(lua, 1);
  std::string_view source = check_text(lua, 2);
  const bool is_anchored = take_anchor(source);
  Pattern pattern{lua, source};
  const std::optional<Found> found = search_in(pattern, text, start_in(lua, 3, text), is_anchored);
  return found ? push_captures(lua, text, captures_of(pattern, *found)) : push_none(lua);
}

// Its upvalues are the text, the pattern, where to go on from, and whether a match ended there.
int next_match(lua_State* lua) {
  const std::string_view text = text_at(lua, lua_upvalueindex(1));
  Pattern pattern{lua, text_at(lua, lua_upvalueindex(2))};
  const auto from = static_cast<std::size_t>(lua_tointeger(lua, lua_upvalueindex(3)));
  const std::optional<Found> found =
      search_in(pattern, text, from, false,
                lua_toboolean(lua, lua_upvalueindex(4)) != 0 ? std::optional{from} : std::nullopt);
  if (!found) return push_none(lua);
  lua_pushinteger(lua, static_cast<lua_Integer>(found->end));
  lua_replace(lua, lua_upvalueindex(3));
  lua_pushboolean(lua, 1);
  lua_replace(lua, lua_upvalueindex(4));
  return push_captures(lua, text, captures_of(pattern, *found));
}

int string_gmatch(lua_State* lua) {
  const std::size_t start = start_in(lua, 3, check_text(lua, 1));
  luaL_checkstring(lua, 2);
  lua_settop(lua, 2);
  lua_pushinteger(lua, static_cast<lua_Integer>(start));
  lua_pushboolean(lua, 0);
  lua_pushcclosure(lua, next_match, 4);
  return 1;
}

void append_template(lua_State* lua, std::string& out, std::string_view text, Found found,
                     const std::vector<Pattern::Capture>& captures) {
  const std::string_view form = text_at(lua, 3);
  Sandbox::of(lua).charge(std::ssize(form));
  for (std::size_t i = 0; i < form.size(); ++i) {
    const bool is_escaped = form[i] == '%';
    if (is_escaped) ++i;
    if (!is_escaped || form.substr(i).starts_with('%')) {
      out += form[i];
      continue;
    }
    const int number = i < form.size() ? form[i] - '0' : -1;
    if (number < 0 || number > 9) raise(lua, "invalid use of '%' in replacement string");
    if (number > std::ssize(captures)) raise(lua, "invalid capture index in replacement string");
    push_capture(lua, text, number == 0 ? Pattern::Capture{found.begin, found.end} : captures[number - 1]);
    out += text_at(lua, -1);
    lua_pop(lua, 1);
    check_string_size(lua, out.size());
  }
}

void append_replacement(lua_State* lua, std::string& out, std::string_view text, Found found,
                        const std::vector<Pattern::Capture>& captures) {
  if (lua_isstring(lua, 3) != 0) {
    append_template(lua, out, text, found, captures);
    return;
  }
  if (lua_istable(lua, 3)) {
    push_capture(lua, text, captures.front());
    lua_gettable(lua, 3);
  } else {
    lua_pushvalue(lua, 3);
    lua_call(lua, push_captures(lua, text, captures), 1);
  }
  const bool is_replaced = lua_toboolean(lua, -1) != 0;
  if (is_replaced && lua_isstring(lua, -1) == 0)
    raise(lua, std::string{"invalid replacement value (a "} + luaL_typename(lua, -1) + ')');
  out += is_replaced ? text_at(lua, -1) : text.substr(found.begin, found.end - found.begin);
  lua_pop(lua, 1);
}

int string_gsub(lua_State* lua) {
  const std::string_view text = check_text(lua, 1);
  std::string_view source = check_text(lua, 2);
  luaL_argexpected(lua, lua_isstring(lua, 3) != 0 || lua_istable(lua, 3) || lua_isfunction(lua, 3), 3,
                   "string/function/table");
  const bool is_anchored = take_anchor(source);
  const lua_Integer most =
      std::min(luaL_optinteger(lua, 4, LUA_MAXINTEGER), is_anchored ? 1 : LUA_MAXINTEGER);
  Pattern pattern{lua, source};
  std::string out;
  std::optional<std::size_t> last_end;
  lua_Integer count = 0;
  for (; count < most; ++count) {
    const std::size_t from = last_end.value_or(0);
    const std::optional<Found> found = search_in(pattern, text, from, is_anchored, last_end);
    if (!found) break;
    Sandbox::of(lua).charge(8);
    out += text.substr(from, found->begin - from);
    append_replacement(lua, out, text, *found, captures_of(pattern, *found));
    check_string_size(lua, out.size());
    last_end = found->end;
  }
  push_text(lua, out.append(text.substr(last_end.value_or(0))));
  lua_pushinteger(lua, count);
  return 2;
}

}  // namespace

void add_pattern_functions(lua_State* lua) {
  static constexpr std::array<luaL_Reg, 5> kFunctions{{{"find", string_find},
                                                       {"gmatch", string_gmatch},
                                                       {"gsub", string_gsub},
                                                       {"match", string_match},
                                                       {nullptr, nullptr}}};
  luaL_setfuncs(lua, kFunctions.data(), 0);
}

}  // namespace kerf::script
