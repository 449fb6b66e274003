// After a version come the entries of each table that `state` led to at loading, and then `state` as a value.
// Those tables are filled in place, since a file's locals may refer to them.
#include "server/game/script/saved_state.hpp"

#include <bit>
#include <stdexcept>
#include <unordered_map>
#include <utility>

#include "protocol/codec/byte_io.hpp"
#include "server/game/script/loaded.hpp"
#include "server/game/script/tables.hpp"

namespace kerf::script {
namespace {

constexpr std::uint8_t kStateVersion = 1;

enum class Tag : std::uint8_t {
  kNil,  // It stands for no metatable.
  kFalse,
  kTrue,
  kSmallInteger,
  kInteger,
  kFloat,
  kText,
  kNewTable,    // The number of entries, each key and value, its metatable, and then that one's metamethods.
  kKnownTable,  // Its number among the tables so far, from 1.
  kFixed,       // The id of a function or a read-only table.
};

class StateWriter {
 public:
  explicit StateWriter(lua_State* lua) : lua_{lua} {}

  Bytes write() && {
    lua_getfield(lua_, LUA_REGISTRYINDEX, kFixedObjects);
    lua_getfield(lua_, LUA_REGISTRYINDEX, kStateTables);
    const auto count = static_cast<lua_Integer>(lua_rawlen(lua_, 2));
    for (lua_Integer i = 1; i <= count; ++i, lua_pop(lua_, 1)) {
      lua_rawgeti(lua_, 2, i);
      numbers_.emplace(lua_topointer(lua_, -1), numbers_.size() + 1);
    }
    for (lua_Integer i = 1; i <= count; ++i, lua_pop(lua_, 1)) {
      lua_rawgeti(lua_, 2, i);
      write_table(lua_gettop(lua_));
    }
    lua_getglobal(lua_, "state");
    write_value();
    return std::move(bytes_);
  }

 private:
  [[noreturn]] void refuse(const std::string& cause) const {
    std::string path = "state";
    for (const Key& key : path_)
      path += key.kind == Key::Kind::kText ? '.' + std::string{key.text.substr(0, 64)}
                                           : '[' + std::to_string(key.whole) + ']';
    throw std::invalid_argument{path + ' ' + cause};
  }

  void put(Tag tag) { bytes_.push_back(raw(tag)); }
  void put(Tag tag, std::uint64_t word) {
    put(tag);
    for (int shift = 0; shift < 64; shift += 8) bytes_.push_back(static_cast<std::uint8_t>(word >> shift));
  }

  /// Pops it.
  void write_value() {
    const int type = lua_type(lua_, -1);
    if (type == LUA_TNIL) put(Tag::kNil);
    if (type == LUA_TBOOLEAN) put(lua_toboolean(lua_, -1) != 0 ? Tag::kTrue : Tag::kFalse);
    if (type == LUA_TNUMBER) write_number();
    if (type == LUA_TSTRING) {
      const std::string_view text = text_at(lua_, -1);
      put(Tag::kText);
      put_varint(bytes_, text.size());
      bytes_.insert(bytes_.end(), text.begin(), text.end());
    }
    if (type >= LUA_TTABLE) write_object(lua_gettop(lua_));
    lua_pop(lua_, 1);
    if (bytes_.size() > kMaxStateBytes)
      refuse("makes the state larger than its limit of " + std::to_string(kMaxStateBytes) + " bytes");
  }

  void write_number() {
    const lua_Integer whole = lua_tointeger(lua_, -1);
    const double real = lua_tonumber(lua_, -1);
    if (lua_isinteger(lua_, -1) == 0) {
      put(Tag::kFloat, std::bit_cast<std::uint64_t>(real));
    } else if (std::in_range<std::int32_t>(whole)) {
      put(Tag::kSmallInteger);
      put_signed(bytes_, static_cast<std::int32_t>(whole));
    } else {
      put(Tag::kInteger, static_cast<std::uint64_t>(whole));
    }
  }

  void write_object(int object) {
    lua_pushvalue(lua_, object);
    const bool is_fixed = lua_rawget(lua_, 1) != LUA_TNIL;
    const auto id = static_cast<std::uint64_t>(lua_tointeger(lua_, -1));
    lua_pop(lua_, 1);
    if (is_fixed) {
      put(Tag::kFixed, id);
      return;
    }
    if (!lua_istable(lua_, object)) refuse("is a function that was made after loading, and cannot be saved");
    const auto [known, is_new] = numbers_.emplace(lua_topointer(lua_, object), numbers_.size() + 1);
    put(is_new ? Tag::kNewTable : Tag::kKnownTable);
    if (is_new) {
      write_table(object);
    } else {
      put_varint(bytes_, known->second);
    }
  }

  void write_table(int table) {
    if (++depth_ > kMaxStateDepth) refuse("is more than " + std::to_string(kMaxStateDepth) + " tables deep");
    const int contents = push_contents(lua_, table);
    if (has_unordered_key(lua_, contents)) refuse(kUnorderedKey);
    const std::vector<Key> keys = sorted_keys(lua_, contents);
    put_varint(bytes_, keys.size());
    for (const Key& key : keys) {
      path_.push_back(key);
      key.push(lua_);
      write_value();
      key.push(lua_);
      lua_rawget(lua_, contents);
      write_value();
      path_.pop_back();
    }
    lua_pop(lua_, 1);
    push_script_metatable(lua_, table);
    const bool has_metatable = !lua_isnil(lua_, -1);
    write_value();
    if (has_metatable) write_metamethods(table);
    --depth_;
  }

  // Each has its number from 1, and a 0 ends them.
  void write_metamethods(int table) {
    for (std::size_t i = 0; i < kMetamethods.size(); ++i) {
      if (luaL_getmetafield(lua_, table, kMetamethods[i]) == LUA_TNIL) continue;
      put_varint(bytes_, i + 1);
      write_value();
    }
    put_varint(bytes_, 0);
  }

  lua_State* lua_;
  Bytes bytes_{kStateVersion};
  std::unordered_map<const void*, std::size_t> numbers_;
  std::vector<Key> path_;
  int depth_ = 0;
};

class StateReader {
 public:
  StateReader(lua_State* lua, ByteView bytes) : lua_{lua}, reader_{bytes} {}

  void read() {
    if (reader_.left() > kMaxStateBytes || reader_.byte() != kStateVersion) refuse();
    lua_getfield(lua_, LUA_REGISTRYINDEX, kFixedObjects);
    lua_newtable(lua_);  // All tables so far.
    lua_getfield(lua_, LUA_REGISTRYINDEX, kStateTables);
    while (lua_rawgeti(lua_, 3, tables_ + 1) != LUA_TNIL) lua_rawseti(lua_, 2, ++tables_);
    for (lua_Integer i = 1, count = tables_; i <= count; ++i, lua_pop(lua_, 1)) {
      lua_rawgeti(lua_, 2, i);
      empty_top_table();
      fill_top_table(1);
    }
    if (push_value(0) != LUA_TTABLE || reader_.left() > 0) refuse();
    lua_setglobal(lua_, "state");
  }

 private:
  [[noreturn]] static void refuse() {
    throw std::invalid_argument{"the saved state is not one of this script"};
  }

  std::uint64_t word() {
    std::uint64_t value = 0;
    for (int shift = 0; shift < 64; shift += 8) value |= std::uint64_t{reader_.byte()} << shift;
    return value;
  }

  void empty_top_table() {
    for (lua_pushnil(lua_); lua_next(lua_, -2) != 0; lua_rawset(lua_, -4)) {
      lua_copy(lua_, -2, -1);
      lua_pushnil(lua_);
    }
  }

  void fill_top_table(int depth) {
    if (depth > kMaxStateDepth) refuse();
    luaL_checkstack(lua_, LUA_MINSTACK, nullptr);
    const int table = lua_gettop(lua_);
    for (std::size_t left = reader_.count(); left > 0; --left) {
      if (push_value(depth) >= LUA_TTABLE) refuse();
      push_value(depth);
      lua_rawset(lua_, table);
    }
    const int type = push_value(depth);
    if (type != LUA_TNIL && type != LUA_TTABLE) refuse();
    if (type == LUA_TTABLE) {
      push_real_metatable(lua_, -1);
      while (const std::size_t number = reader_.varint(kMetamethods.size())) {
        push_value(depth);
        lua_setfield(lua_, -2, kMetamethods[number - 1]);
      }
    }
    lua_setmetatable(lua_, table);
    lua_settop(lua_, table);
  }

  /// Gives its type.
  int push_value(int depth) {
    switch (const Tag tag{reader_.byte()}; tag) {
      case Tag::kNil:
        lua_pushnil(lua_);
        break;
      case Tag::kFalse:
      case Tag::kTrue:
        lua_pushboolean(lua_, tag == Tag::kTrue ? 1 : 0);
        break;
      case Tag::kSmallInteger:
        lua_pushinteger(lua_, reader_.signed_varint());
        break;
      case Tag::kInteger:
        lua_pushinteger(lua_, static_cast<lua_Integer>(word()));
        break;
      case Tag::kFloat:
        lua_pushnumber(lua_, std::bit_cast<double>(word()));
        break;
      case Tag::kText: {
        const ByteView text = reader_.bytes(reader_.varint(kMaxStringBytes));
        lua_pushlstring(lua_, reinterpret_cast<const char*>(text.data()), text.size());
        break;
      }
      case Tag::kNewTable:
        lua_newtable(lua_);
        lua_pushvalue(lua_, -1);
        lua_rawseti(lua_, 2, ++tables_);
        fill_top_table(depth + 1);
        break;
      case Tag::kKnownTable:
        if (lua_rawgeti(lua_, 2, reader_.varint()) == LUA_TNIL) refuse();
        break;
      case Tag::kFixed:
        if (lua_rawgeti(lua_, 1, static_cast<lua_Integer>(word())) == LUA_TNIL) refuse();
        break;
      default:
        refuse();
    }
    return lua_type(lua_, -1);
  }

  lua_State* lua_;
  ByteReader reader_;
  lua_Integer tables_ = 0;
};

}  // namespace

Bytes save_state(lua_State* lua) { return StateWriter{lua}.write(); }
void restore_state(lua_State* lua, ByteView bytes) { StateReader{lua, bytes}.read(); }

}  // namespace kerf::script
