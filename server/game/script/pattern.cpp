#include "server/game/script/pattern.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace kerf::script {
namespace {

constexpr std::size_t kMaxCaptures = 32;
constexpr int kMaxRepeatedItems = 100;

std::size_t code_of(char letter) { return static_cast<unsigned char>(letter); }

void add_range(std::bitset<256>& letters, char first, char last) {
  for (std::size_t code = code_of(first); code <= code_of(last); ++code) letters.set(code);
}

/// What follows a "%": a class, its opposite in upper case, or else that very letter. No locale has a say.
std::bitset<256> escaped_letters(char name) {
  using namespace std::string_view_literals;
  static const auto all = [] {
    constexpr std::array<std::pair<char, std::string_view>, 10> kRanges{{{'a', "azAZ"},
                                                                         {'c', "\0\x1f\x7f\x7f"sv},
                                                                         {'d', "09"},
                                                                         {'g', "!~"},
                                                                         {'l', "az"},
                                                                         {'p', "!/:@[`{~"},
                                                                         {'s', "\t\r  "},
                                                                         {'u', "AZ"},
                                                                         {'w', "azAZ09"},
                                                                         {'x', "afAF09"}}};
    std::array<std::bitset<256>, 256> table;
    for (std::size_t code = 0; code < table.size(); ++code) table[code].set(code);
    for (const auto& [letter, ranges] : kRanges) {
      std::bitset<256>& letters = table[code_of(letter)].reset();
      for (std::size_t i = 0; i < ranges.size(); i += 2) add_range(letters, ranges[i], ranges[i + 1]);
      table[code_of(letter) - 'a' + 'A'] = ~letters;
    }
    return table;
  }();
  return all[code_of(name)];
}

}  // namespace

Pattern::Pattern(lua_State* lua, std::string_view source) : lua_{lua} {
  Sandbox::of(lua).charge(16 + 8 * std::ssize(source));
  std::vector<std::size_t> open;
  while (!source.empty()) items_.push_back(take_item(source, open));
  if (!open.empty()) raise(lua, "unfinished capture");
}

char Pattern::take(std::string_view& rest) const {
  if (rest.empty()) raise(lua_, "malformed pattern (it ends too soon)");
  const char letter = rest.front();
  rest.remove_prefix(1);
  return letter;
}

Pattern::Letters Pattern::take_set(std::string_view& rest) const {
  const bool is_opposite = rest.starts_with('^');
  if (is_opposite) take(rest);
  Letters letters;
  do {
    const char first = take(rest);
    if (first == '%') {
      letters |= escaped_letters(take(rest));
    } else if (rest.starts_with('-') && !rest.starts_with("-]")) {
      take(rest);
      add_range(letters, first, take(rest));
    } else {
      letters.set(code_of(first));
    }
  } while (!rest.starts_with(']'));
  take(rest);
  return is_opposite ? ~letters : letters;
}

Pattern::Item Pattern::take_escape(std::string_view& rest, const std::vector<std::size_t>& open) const {
  const char name = take(rest);
  if (name == 'b') {
    const Item item{.kind = Item::Kind::kBalanced, .brackets = rest.substr(0, 2)};
    take(rest);
    take(rest);
    return item;
  }
  if (name == 'f') {
    if (take(rest) != '[') raise(lua_, "missing '[' after '%f' in pattern");
    return {Item::Kind::kFrontier, take_set(rest)};
  }
  if (name < '0' || name > '9') return {Item::Kind::kLetters, escaped_letters(name)};
  const std::size_t capture = code_of(name) - '1';
  if (capture >= captures_.size() || std::ranges::count(open, capture) > 0)
    raise(lua_, std::string{"invalid capture index %"} + name + " in pattern");
  return {.kind = Item::Kind::kSameAs, .capture = capture};
}

Pattern::Item Pattern::take_item(std::string_view& rest, std::vector<std::size_t>& open) {
  const char first = take(rest);
  if (first == '(') {
    if (captures_.size() == kMaxCaptures) raise(lua_, "too many captures");
    open.push_back(captures_.size());
    captures_.push_back({.is_position = rest.starts_with(')')});
    return {.kind = Item::Kind::kOpen, .capture = open.back()};
  }
  if (first == ')') {
    if (open.empty()) raise(lua_, "invalid pattern capture");
    const Item item{.kind = Item::Kind::kClose, .capture = open.back()};
    open.pop_back();
    return item;
  }
  if (first == '$' && rest.empty()) return {Item::Kind::kEnd};
  Item item{Item::Kind::kLetters, first == '.' ? ~Letters{} : Letters{}.set(code_of(first))};
  if (first == '%') item = take_escape(rest, open);
  if (first == '[') item.letters = take_set(rest);
  if (item.kind == Item::Kind::kLetters && rest.substr(0, 1).find_first_of("*+-?") == 0)
    item.repeat = take(rest);
  return item;
}

std::optional<std::size_t> Pattern::match(std::string_view text, std::size_t at) {
  text_ = text;
  return match_from(0, at, 0);
}

bool Pattern::has(const Item& item, std::size_t at) const {
  Sandbox::of(lua_).charge(1);
  return at < text_.size() && item.letters[code_of(text_[at])];
}

std::optional<std::size_t> Pattern::match_from(std::size_t index, std::size_t at, int depth) {
  if (depth > kMaxRepeatedItems) raise(lua_, "pattern too complex");
  for (; index < items_.size(); ++index) {
    if (items_[index].repeat != 0) return match_repeated(index, at, depth + 1);
    const std::optional<std::size_t> next = match_once(items_[index], at);
    if (!next) return std::nullopt;
    at = *next;
  }
  return at;
}

std::optional<std::size_t> Pattern::match_repeated(std::size_t index, std::size_t at, int depth) {
  const Item& item = items_[index];
  if (item.repeat == '-') {
    for (;; ++at) {
      if (const auto end = match_from(index + 1, at, depth)) return end;
      if (!has(item, at)) return std::nullopt;
    }
  }
  std::size_t count = 0;
  while ((item.repeat != '?' || count == 0) && has(item, at + count)) ++count;
  for (std::size_t tries = item.repeat == '+' ? count : count + 1; tries > 0; --tries, --count) {
    if (const auto end = match_from(index + 1, at + count, depth)) return end;
  }
  return std::nullopt;
}

std::optional<std::size_t> Pattern::match_once(const Item& item, std::size_t at) {
  const auto only_if = [](bool holds, std::size_t next) {
    return holds ? std::optional{next} : std::nullopt;
  };
  const bool is_in_set = has(item, at);
  switch (item.kind) {
    case Item::Kind::kLetters:
      return only_if(is_in_set, at + 1);
    case Item::Kind::kOpen:
      return captures_[item.capture].begin = at;
    case Item::Kind::kClose:
      return captures_[item.capture].end = at;
    case Item::Kind::kEnd:
      return only_if(at == text_.size(), at);
    case Item::Kind::kFrontier:
      // Past either end, the text counts as having a zero.
      return only_if(!item.letters[at == 0 ? 0 : code_of(text_[at - 1])] &&
                         (at == text_.size() ? item.letters[0] : is_in_set),
                     at);
    case Item::Kind::kSameAs: {
      const auto [begin, end, is_position] = captures_[item.capture];
      Sandbox::of(lua_).charge_bytes(end - begin);
      return only_if(!is_position && text_.substr(at).starts_with(text_.substr(begin, end - begin)),
                     at + end - begin);
    }
    case Item::Kind::kBalanced:
      break;
  }
  if (!text_.substr(at).starts_with(item.brackets[0])) return std::nullopt;
  for (int open = 1; ++at < text_.size();) {
    Sandbox::of(lua_).charge(1);
    open += text_[at] == item.brackets[1] ? -1 : static_cast<int>(text_[at] == item.brackets[0]);
    if (open == 0) return at + 1;
  }
  return std::nullopt;
}

}  // namespace kerf::script
