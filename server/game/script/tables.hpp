// Tables whose order and length follow from what they hold, and tables that are read-only.
//
// A script never gets hold of a table's real metatable. That is our own copy of its metamethods, and keeps
// the script's metatable under an integer key. A read-only table is empty, and its metatable keeps its
// contents.
#pragma once

#include <array>
#include <compare>
#include <string_view>
#include <vector>

#include "server/game/script/sandbox.hpp"

namespace kerf::script {

/// Saved states name these by their places in the list.
inline constexpr std::array kMetamethods{"__index", "__newindex", "__call", "__tostring", "__len", "__pairs",
                                         "__eq",    "__lt",       "__le",   "__concat",   "__unm", "__add",
                                         "__sub",   "__mul",      "__div",  "__idiv",     "__mod", "__pow",
                                         "__band",  "__bor",      "__bxor", "__bnot",     "__shl", "__shr"};

inline constexpr const char* kUnorderedKey =
    "has a key that is a table or a function, and so has no order; use an id as the key";

/// Its text lasts as long as the table has the key.
struct Key {
  enum class Kind : std::uint8_t { kFlag, kNumber, kText };

  /// Raises for a key that has only an address.
  [[nodiscard]] static Key at(lua_State* lua, int index);
  void push(lua_State* lua) const;
  [[nodiscard]] bool precedes(const Key& other) const;

  Kind kind{};
  bool is_whole = false;
  lua_Integer whole = 0;  // A flag too.
  double real = 0;
  std::string_view text;
};

/// Pushes the table that really holds the entries of the one at `index`, and gives where it is.
int push_contents(lua_State* lua, int index);
/// Of a table that push_contents gave, as is the next.
[[nodiscard]] bool has_unordered_key(lua_State* lua, int contents);
[[nodiscard]] std::vector<Key> sorted_keys(lua_State* lua, int contents);
/// What `#` gives, for any value.
[[nodiscard]] lua_Integer length_of(lua_State* lua, int index);

/// Pushes the metatable that the script gave a table, or nil.
void push_script_metatable(lua_State* lua, int table);
/// Pushes a real metatable with no metamethods yet, which stands for the script's at `index`.
void push_real_metatable(lua_State* lua, int index);

[[nodiscard]] bool is_read_only(lua_State* lua, int table);
/// `name` is what errors call it; with none, it holds the globals.
void make_read_only(lua_State* lua, int table, std::string_view name);

}  // namespace kerf::script
