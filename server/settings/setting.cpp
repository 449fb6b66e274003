#include "server/settings/setting.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <numeric>
#include <utility>

#include <toml++/toml.h>

#include "server/settings/setting_error.hpp"

namespace kerf {
namespace {

constexpr std::size_t kMaxShownBytes = 80;
constexpr int kMaxKeyDots = 16;  // toml++ recurses once for each, with no limit of its own.

/// Truncates text for a message, at a UTF-8 character boundary.
std::string shortened(std::string_view text) {
  if (text.size() <= kMaxShownBytes) return std::string{text};
  std::size_t end = kMaxShownBytes;
  while (end > 0 && (static_cast<unsigned char>(text[end]) & 0xc0U) == 0x80U) --end;
  return std::string{text.substr(0, end)} + "...";
}

/// The index of the last character of the string or comment that starts at `start`.
std::size_t end_of_string_or_comment(std::string_view toml, std::size_t start) {
  const char opener = toml[start];
  if (opener == '#') return std::min(toml.find('\n', start), toml.size()) - 1;
  const std::string triple(3, opener);
  const std::string_view delimiter = toml.substr(start, toml.substr(start).starts_with(triple) ? 3 : 1);
  std::size_t at = start + delimiter.size();
  while (at < toml.size() && !toml.substr(at).starts_with(delimiter))
    at += opener == '"' && toml[at] == '\\' ? 2 : 1;
  return std::min(toml.find_first_not_of(opener, at), toml.size()) - 1;
}

void refuse_deep_keys(std::string_view toml, const std::string& file) {
  int dots = 0;
  for (std::size_t at = 0; at < toml.size(); ++at) {
    const char c = toml[at];
    if (c == '#' || c == '"' || c == '\'') at = end_of_string_or_comment(toml, at);
    if (c == ',' || c == '=' || c == '\n') dots = 0;
    if (c == '.' && ++dots > kMaxKeyDots) {
      const auto line = static_cast<std::uint32_t>(1 + std::ranges::count(toml.substr(0, at), '\n'));
      throw SettingError{{file, line, "", "a key has more than " + std::to_string(kMaxKeyDots) + " dots"}};
    }
  }
}

}  // namespace

struct SettingBuilder {
  static Setting build(const toml::table& document, std::string file) {
    Setting top;
    top.origin_ = std::make_shared<Setting::Origin>(Setting::Origin{std::move(file), ""});
    std::vector<std::pair<const toml::node*, Setting*>> pending{{&document, &top}};
    while (!pending.empty()) {
      const auto [node, setting] = pending.back();
      pending.pop_back();
      const std::vector<const toml::node*> nodes = fill(*setting, *node);
      for (std::size_t i = 0; i < nodes.size(); ++i) pending.emplace_back(nodes[i], &setting->children_[i]);
    }
    return top;
  }

  /// Fills in one setting, and adds its children. Returns the children's nodes, which are filled in next.
  static std::vector<const toml::node*> fill(Setting& setting, const toml::node& node) {
    std::vector<const toml::node*> nodes;
    const auto add_child = [&](const toml::node& child) -> Setting& {
      nodes.push_back(&child);
      Setting& added = setting.children_.emplace_back();
      added.origin_ = setting.origin_;
      added.line_ = child.source().begin.line;
      return added;
    };
    if (const toml::table* table = node.as_table()) {
      std::vector<const toml::key*> keys;
      for (const auto& entry : *table) keys.push_back(&entry.first);
      std::ranges::sort(keys, [](auto* a, auto* b) { return a->source().begin < b->source().begin; });
      const auto& [file, path] = *setting.origin_;
      for (const toml::key* key : keys) {
        Setting& child = add_child(*table->get(*key));
        child.name_ = key->str();
        child.origin_ = std::make_shared<Setting::Origin>(
            Setting::Origin{file, shortened(path.empty() ? child.name_ : path + '.' + child.name_)});
      }
    } else if (const toml::array* array = node.as_array()) {
      setting.kind_ = Setting::Kind::kList;
      for (const toml::node& item : *array) add_child(item);
    } else if (const auto* text = node.as_string()) {
      setting.kind_ = Setting::Kind::kText;
      setting.text_ = text->get();
    } else if (const auto* flag = node.as_boolean()) {
      setting.kind_ = Setting::Kind::kFlag;
      setting.number_ = flag->get() ? 1 : 0;
    } else if (node.is_number()) {
      setting.kind_ = Setting::Kind::kNumber;
      const auto* whole = node.as_integer();
      setting.number_ = whole ? static_cast<double>(whole->get()) : node.as_floating_point()->get();
    } else {
      setting.kind_ = Setting::Kind::kDate;
    }
    return nodes;
  }
};

Setting Setting::parse(std::string_view toml, const std::string& file) {
  if (toml.starts_with("\xff\xfe") || toml.starts_with("\xfe\xff")) {
    throw SettingError{{file, 1, "", "the file is UTF-16; save it as UTF-8"}};
  }
  refuse_deep_keys(toml, file);
  try {
    return SettingBuilder::build(toml::parse(toml), file);
  } catch (const toml::parse_error& error) {
    throw SettingError{{file, error.source().begin.line, "", std::string{error.description()}}};
  }
}

SettingFault Setting::fault(std::string cause) const {
  return {origin_->file, line_, origin_->key, std::move(cause)};
}

void Setting::refuse(std::string cause) const { throw SettingError{fault(std::move(cause))}; }

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::vector<std::size_t>> cost(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
  std::iota(cost[0].begin(), cost[0].end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    cost[i][0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      cost[i][j] = std::min(
          {cost[i - 1][j] + 1, cost[i][j - 1] + 1, cost[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
        cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
    }
  }
  return cost.back().back();
}

std::string_view nearest_name(std::string_view typed, std::span<const std::string_view> known) {
  const std::string start = lower_cased(shortened(typed));
  return std::ranges::min(known, {},
                          [&](std::string_view name) { return edit_distance(start, lower_cased(name)); });
}

void Setting::refuse_unknown(std::string_view what, std::string_view name,
                             std::span<const std::string_view> known) const {
  const std::string unknown = "unknown " + std::string{what} + ' ' + in_quotes(name);
  if (known.empty()) refuse(unknown + "; there are none");
  const std::string typed = lower_cased(shortened(name));
  const std::string_view nearest = nearest_name(name, known);
  // One slip in every four letters, or two in seven. With more, the hint is another word, and misleads.
  if (edit_distance(typed, lower_cased(nearest)) <= std::max(typed.size(), nearest.size()) * 2 / 7) {
    refuse(unknown + "; the nearest known one is " + in_quotes(nearest));
  }
  constexpr std::size_t kMostListed = 48;
  std::string list;
  for (const std::string_view each : known.first(std::min(known.size(), kMostListed)))
    list += (list.empty() ? "" : ", ") + shortened(each);
  refuse(unknown + "; the known ones are " + list + (known.size() > kMostListed ? " and more" : ""));
}

void Setting::expect(Kind kind, std::string_view wanted) const {
  constexpr std::array kFound{"a table", "a list", "text in quotes", "a number", "true or false", "a date"};
  if (kind_ != kind) refuse("must be " + std::string{wanted} + ", not " + kFound.at(raw(kind_)));
}

bool Setting::flag() const {
  expect(Kind::kFlag, "true or false");
  return number_ != 0;
}

const std::string& Setting::text() const {
  expect(Kind::kText, "text in quotes");
  return text_;
}

double Setting::number(Range range) const {
  expect(Kind::kNumber, "a number");
  if (!range.holds(number_)) {
    refuse("must be from " + spelled(range.low) + " to " + spelled(range.high) + ", not " + spelled(number_));
  }
  return number_;
}

std::uint32_t Setting::whole(Range range) const {
  const auto whole = static_cast<std::uint32_t>(number(range));
  if (whole != number_) refuse("must be a whole number, not " + spelled(number_));
  return whole;
}

Vec2 Setting::pair(Range range) const {
  expect(Kind::kList, "two numbers in brackets");
  if (children_.size() != 2) refuse("must be two numbers, not " + std::to_string(children_.size()));
  return {children_[0].number(range), children_[1].number(range)};
}

Range Setting::interval(Range range) const {
  if (is(Kind::kNumber)) return {number(range), number_};
  expect(Kind::kList, "a number or [low, high]");
  const Vec2 ends = pair(range);
  if (ends.x > ends.y) refuse("the lower number must come first");
  return {ends.x, ends.y};
}

Colour Setting::colour() const {
  expect(Kind::kText, R"(a colour such as "#c08040")");
  std::string digits;
  if (text_.starts_with('#')) {
    for (const char digit : text_.substr(1)) digits.append(text_.size() == 4 ? 2 : 1, digit);
  }
  std::uint32_t value = 0;
  const char* const end = digits.data() + digits.size();
  if (digits.size() != 6 || std::from_chars(digits.data(), end, value, 16).ptr != end) {
    refuse(R"(must be a colour such as "#c08040", not )" + in_quotes(text_));
  }
  return Colour{value};
}

std::span<const Setting> Setting::list(std::size_t most) const {
  expect(Kind::kList, "a list in brackets");
  if (children_.size() > most) {
    children_[most].refuse("there are " + std::to_string(children_.size()) + ", and the limit is " +
                           std::to_string(most));
  }
  return children_;
}

std::span<const Setting> Setting::entries() const {
  expect(Kind::kTable, "a table");
  return children_;
}

void Setting::allow_keys(const std::vector<std::string_view>& keys) const {
  for (const Setting& entry : entries()) {
    if (std::ranges::find(keys, entry.name()) == keys.end()) entry.refuse_unknown("key", entry.name(), keys);
  }
}

const Setting* Setting::find(std::string_view key) const {
  const auto all = entries();
  const auto found = std::ranges::find(all, key, &Setting::name);
  return found == all.end() ? nullptr : &*found;
}

const Setting& Setting::require(std::string_view key) const {
  const Setting* found = find(key);
  if (!found) refuse("the key " + in_quotes(key) + " is missing");
  return *found;
}

std::span<const Setting> Setting::tables(std::string_view key, std::size_t most) const {
  const Setting* found = find(key);
  if (!found) return {};
  found->expect(Kind::kList, "written in double brackets, as [[" + std::string{key} + "]]");
  return found->list(most);
}

void Setting::read(std::string_view key, bool& value) const {
  if (const Setting* found = find(key)) value = found->flag();
}

void Setting::read(std::string_view key, Colour& value) const {
  if (const Setting* found = find(key)) value = found->colour();
}

void Setting::read(std::string_view key, double& value, Range range) const {
  if (const Setting* found = find(key)) value = found->number(range);
}

void Setting::read(std::string_view key, std::uint32_t& value, Range range) const {
  if (const Setting* found = find(key)) value = found->whole(range);
}

void Setting::read(std::string_view key, Vec2& value, Range range) const {
  if (const Setting* found = find(key)) value = found->pair(range);
}

void Setting::read(std::string_view key, Range& value, Range range) const {
  if (const Setting* found = find(key)) value = found->interval(range);
}

std::string lower_cased(std::string_view text) {
  std::string lower{text};
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return lower;
}

std::string spelled(double number) {
  std::array<char, 32> digits{};
  return {digits.data(),
          std::to_chars(digits.begin(), digits.end(), number, std::chars_format::general, 8).ptr};
}

std::string in_quotes(std::string_view text) { return '"' + shortened(text) + '"'; }

}  // namespace kerf
