// `table`, with a length that survives a restore, a stable sort, and a charge for each item.
#include <algorithm>
#include <numeric>

#include "server/game/script/libraries.hpp"
#include "server/game/script/tables.hpp"

namespace kerf::script {
namespace {

constexpr lua_Integer kMaxUnpacked = 4096;

/// Charges for the items from `first` to `last`, and gives how many they are.
lua_Integer charge_range(lua_State* lua, lua_Integer first, lua_Integer last) {
  if (last < first) return 0;
  const std::uint64_t gap = static_cast<std::uint64_t>(last) - static_cast<std::uint64_t>(first);
  const lua_Integer count = static_cast<lua_Integer>(std::min<std::uint64_t>(gap, kMaxSavedSteps)) + 1;
  Sandbox::of(lua).charge(2 * count);
  return count;
}

lua_Integer checked_length(lua_State* lua) {
  luaL_checktype(lua, 1, LUA_TTABLE);
  Sandbox::of(lua).charge(4);
  const lua_Integer length = length_of(lua, 1);
  luaL_argcheck(lua, length >= 0 && length < LUA_MAXINTEGER, 1, "its length makes no sense");
  return length;
}

void move_items(lua_State* lua, lua_Integer first, lua_Integer last, int target, lua_Integer to) {
  const lua_Integer count = charge_range(lua, first, last);
  if (count > 0 && to > LUA_MAXINTEGER - count + 1) raise(lua, "the destination is out of range");
  for (lua_Integer i = 0; i < count; ++i) {
    const lua_Integer offset = to > first ? count - 1 - i : i;  // So that nothing is overwritten unread.
    lua_geti(lua, 1, first + offset);
    lua_seti(lua, target, to + offset);
  }
}

int table_insert(lua_State* lua) {
  const lua_Integer length = checked_length(lua);
  if (lua_gettop(lua) != 2 && lua_gettop(lua) != 3) raise(lua, "wrong number of arguments to 'insert'");
  const lua_Integer position = lua_gettop(lua) == 3 ? luaL_checkinteger(lua, 2) : length + 1;
  luaL_argcheck(lua, position >= 1 && position <= length + 1, 2, "position out of bounds");
  if (position <= length) move_items(lua, position, length, 1, position + 1);
  lua_seti(lua, 1, position);
  return 0;
}

int table_remove(lua_State* lua) {
  const lua_Integer length = checked_length(lua);
  const lua_Integer position = luaL_optinteger(lua, 2, length);
  luaL_argcheck(lua, position == length || (position >= 1 && position <= length + 1), 2,
                "position out of bounds");
  lua_geti(lua, 1, position);
  if (position < length) move_items(lua, position + 1, length, 1, position);
  lua_pushnil(lua);
  lua_seti(lua, 1, std::max(position, length));
  return 1;
}

int table_move(lua_State* lua) {
  const int target = lua_isnoneornil(lua, 5) ? 1 : 5;
  luaL_checktype(lua, 1, LUA_TTABLE);
  luaL_checktype(lua, target, LUA_TTABLE);
  const lua_Integer first = luaL_checkinteger(lua, 2);
  const lua_Integer last = luaL_checkinteger(lua, 3);
  move_items(lua, first, last, target, luaL_checkinteger(lua, 4));
  lua_pushvalue(lua, target);
  return 1;
}

int table_concat(lua_State* lua) {
  const lua_Integer length = checked_length(lua);
  const std::string_view separator = lua_isnoneornil(lua, 2) ? "" : check_text(lua, 2);
  const lua_Integer first = luaL_optinteger(lua, 3, 1);
  const lua_Integer count = charge_range(lua, first, luaL_optinteger(lua, 4, length));
  std::string joined;
  for (lua_Integer i = 0; i < count; ++i) {
    lua_geti(lua, 1, first + i);
    if (lua_isstring(lua, -1) == 0)
      raise(lua, "invalid value (at index " + std::to_string(first + i) + ") in table for 'concat'");
    if (i > 0) joined += separator;
    joined += text_at(lua, -1);
    lua_pop(lua, 1);
    check_string_size(lua, joined.size());
  }
  push_text(lua, joined);
  return 1;
}

int table_pack(lua_State* lua) {
  const int count = lua_gettop(lua);
  charge_range(lua, 0, count);
  lua_createtable(lua, count, 1);
  lua_insert(lua, 1);
  for (int i = count; i > 0; --i) lua_rawseti(lua, 1, i);
  lua_pushinteger(lua, count);
  lua_setfield(lua, 1, "n");
  return 1;
}

int table_unpack(lua_State* lua) {
  const lua_Integer length = checked_length(lua);
  const lua_Integer first = luaL_optinteger(lua, 2, 1);
  const lua_Integer count = charge_range(lua, first, luaL_optinteger(lua, 3, length));
  if (count > kMaxUnpacked)
    raise(lua, "too many results to unpack; the limit is " + std::to_string(kMaxUnpacked));
  luaL_checkstack(lua, static_cast<int>(count), nullptr);
  for (lua_Integer i = 0; i < count; ++i) lua_geti(lua, 1, first + i);
  return static_cast<int>(count);
}

// A merge sort of our own: the library's may compare otherwise in another build, and trusts the order.
int table_sort(lua_State* lua) {
  const lua_Integer length = checked_length(lua);
  const bool has_order = !lua_isnoneornil(lua, 2);
  if (has_order) luaL_checktype(lua, 2, LUA_TFUNCTION);
  lua_settop(lua, 2);
  lua_newtable(lua);
  constexpr int kCopy = 3;
  move_items(lua, 1, length, kCopy, 1);
  const auto precedes = [&](lua_Integer a, lua_Integer b) {
    Sandbox::of(lua).charge(6);
    if (has_order) lua_pushvalue(lua, 2);
    lua_rawgeti(lua, kCopy, a);
    lua_rawgeti(lua, kCopy, b);
    if (has_order) lua_call(lua, 2, 1);
    const int answer = has_order ? lua_toboolean(lua, -1) : lua_compare(lua, -2, -1, LUA_OPLT);
    lua_settop(lua, kCopy);
    return answer != 0;
  };
  std::vector<lua_Integer> order(static_cast<std::size_t>(length));
  std::iota(order.begin(), order.end(), 1);
  std::vector<lua_Integer> merged(order.size());
  for (std::size_t run = 1; run < order.size(); run *= 2, order.swap(merged)) {
    for (std::size_t start = 0; start < order.size(); start += 2 * run) {
      const std::size_t middle = std::min(start + run, order.size());
      const std::size_t end = std::min(middle + run, order.size());
      for (std::size_t left = start, right = middle, to = start; to < end; ++to) {
        const bool takes_right = left == middle || (right < end && precedes(order[right], order[left]));
        merged[to] = order[takes_right ? right++ : left++];
      }
    }
  }
  for (lua_Integer i = 0; i < length; ++i) {
    lua_rawgeti(lua, kCopy, order[static_cast<std::size_t>(i)]);
    lua_seti(lua, 1, i + 1);
  }
  return 0;
}

}  // namespace

void open_table_library(lua_State* lua) {
  static constexpr std::array<luaL_Reg, 8> kFunctions{{{"concat", table_concat},
                                                       {"insert", table_insert},
                                                       {"move", table_move},
                                                       {"pack", table_pack},
                                                       {"remove", table_remove},
                                                       {"sort", table_sort},
                                                       {"unpack", table_unpack},
                                                       {nullptr, nullptr}}};
  lua_newtable(lua);
  luaL_setfuncs(lua, kFunctions.data(), 0);
  lua_setglobal(lua, "table");
}

}  // namespace kerf::script
