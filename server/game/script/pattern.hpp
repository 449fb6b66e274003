// Lua's patterns, matched with a charge for every step. Lua's own matcher can run for hours unseen.
#pragma once

#include <bitset>
#include <optional>
#include <string_view>
#include <vector>

#include "server/game/script/sandbox.hpp"

namespace kerf::script {

class Pattern {
 public:
  struct Capture {
    std::size_t begin = 0;
    std::size_t end = 0;
    bool is_position = false;
  };

  /// Raises if it is malformed. A leading "^" must have been taken off.
  Pattern(lua_State* lua, std::string_view source);

  /// Where a match that starts exactly at `at` ends.
  [[nodiscard]] std::optional<std::size_t> match(std::string_view text, std::size_t at);
  /// Of the last match.
  [[nodiscard]] const std::vector<Capture>& captures() const { return captures_; }

 private:
  using Letters = std::bitset<256>;

  struct Item {
    enum class Kind : std::uint8_t { kLetters, kOpen, kClose, kSameAs, kBalanced, kFrontier, kEnd };

    Kind kind{};
    Letters letters{};
    char repeat = 0;  // One of "*+-?", or 0 for once.
    std::size_t capture = 0;
    std::string_view brackets{};
  };

  char take(std::string_view& rest) const;
  Letters take_set(std::string_view& rest) const;
  Item take_item(std::string_view& rest, std::vector<std::size_t>& open);
  Item take_escape(std::string_view& rest, const std::vector<std::size_t>& open) const;

  [[nodiscard]] bool has(const Item& item, std::size_t at) const;
  std::optional<std::size_t> match_from(std::size_t index, std::size_t at, int depth);
  std::optional<std::size_t> match_repeated(std::size_t index, std::size_t at, int depth);
  std::optional<std::size_t> match_once(const Item& item, std::size_t at);

  lua_State* lua_;
  std::vector<Item> items_;
  std::vector<Capture> captures_;
  std::string_view text_;
};

}  // namespace kerf::script
