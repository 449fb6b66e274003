#include "server/tiled/toml_text.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "server/settings/setting.hpp"
#include "server/settings/setting_error.hpp"
#include "server/tiled/limits.hpp"

namespace kerf::tiled {
namespace {

constexpr std::size_t kListWidth = 90;  // A longer list goes over several lines.

/// TOML has JSON's escapes, and wants one for DEL too.
std::string toml_string(const std::string& text) {
  std::string quoted;
  for (const char c : Json(text).dump(-1, ' ', false, Json::error_handler_t::replace)) {
    quoted += c == '\x7f' ? "\\u007f" : std::string(1, c);
  }
  return quoted;
}

std::string toml_key(const std::string& key) {
  const bool is_bare = !key.empty() && lower_cased(key).find_first_not_of(
                                           "abcdefghijklmnopqrstuvwxyz0123456789_-") == std::string::npos;
  return is_bare ? key : toml_string(key);
}

std::string toml_number(double number) {
  if (number == 0) return "0";  // And not "-0".
  std::array<char, 32> digits{};
  return {digits.data(),
          std::to_chars(digits.data(), digits.data() + digits.size(), number, std::chars_format::general, 15)
              .ptr};
}

// It recurses: keys have few parts, and the TOML parser bounds the depth of a value.
std::string toml_value(const Json& value) {
  if (value.is_string()) return toml_string(value.get<std::string>());
  if (value.is_number()) return toml_number(value.get<double>());
  if (!value.is_structured()) return value.dump();
  std::string items;
  for (const auto& item : value.items()) {
    if (!items.empty()) items += ", ";
    if (value.is_object()) items += toml_key(item.key()) + " = ";
    items += toml_value(item.value());
  }
  return value.is_object() ? "{ " + items + " }" : '[' + items + ']';
}

Json value_from(const Setting& setting) {
  if (setting.is(Setting::Kind::kText)) return setting.text();
  if (setting.is(Setting::Kind::kFlag)) return setting.flag();
  if (setting.is(Setting::Kind::kTable)) {
    Json table = Json::object();
    for (const Setting& entry : setting.entries()) table[std::string{entry.name()}] = value_from(entry);
    return table;
  }
  if (!setting.is(Setting::Kind::kList)) return setting.number({-1e12, 1e12});
  Json list = Json::array();
  for (const Setting& item : setting.list(kMaxTextBytes)) list.push_back(value_from(item));
  return list;
}

std::string wrapped_list(const Json& list) {
  std::string text = "[\n";
  std::string line = " ";
  for (const Json& item : list) {
    if (line.size() > kListWidth) text += std::exchange(line, " ") + '\n';
    line += ' ' + toml_value(item) + ',';
  }
  return text + line + "\n]";
}

}  // namespace

double rounded(double number) { return std::round(number * 1e4) / 1e4; }

Json pair_value(Vec2 pair) { return Json::array({rounded(pair.x), rounded(pair.y)}); }

Json points_value(const std::vector<Vec2>& points) {
  Json list = Json::array();
  for (const Vec2 point : points) list.push_back(pair_value(point));
  return list;
}

std::string toml_lines(const Json& table, const arena_keys::Keys& keys) {
  std::string lines;
  for (const std::string_view key : keys) {
    const auto value = table.find(key);
    if (value == table.end()) continue;
    const std::string text = toml_value(*value);
    lines += std::string{key} + " = " +
             (value->is_array() && text.size() > kListWidth ? wrapped_list(*value) : text) + '\n';
  }
  return lines;
}

std::optional<Json> parse_toml_value(const std::string& text) {
  try {
    const Setting document = Setting::parse("value = " + text, "");
    if (document.entries().size() != 1) return std::nullopt;
    return value_from(document.entries()[0]);
  } catch (const SettingError&) {
    return std::nullopt;
  }
}

}  // namespace kerf::tiled
