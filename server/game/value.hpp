// Data of a game's own: an arena's rules, what a backend gives, and what a mode hands back.
#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace kerf {

inline constexpr std::size_t kMaxValueBytes = 16 * 1024;  // As JSON.
inline constexpr int kMaxValueDepth = 16;

/// What JSON can hold. Reading it as another kind than it is gives a default, so `data["level"].number(1)`
/// is safe whatever a backend sent.
class Value {
 public:
  using List = std::vector<Value>;
  using Table = std::map<std::string, Value, std::less<>>;
  using Content = std::variant<std::monostate, bool, std::int64_t, double, std::string, List, Table>;

  Value() = default;
  Value(bool flag) : content_{flag} {}
  Value(std::integral auto whole) : content_{static_cast<std::int64_t>(whole)} {}
  Value(double number) : content_{number} {}
  Value(const char* text) : content_{std::string{text}} {}
  Value(std::string text) : content_{std::move(text)} {}
  Value(List list) : content_{std::in_place_type<List>, std::move(list)} {}
  Value(Table table) : content_{std::move(table)} {}

  /// Empty text is null. Throws std::invalid_argument unless it is JSON within the limits above.
  [[nodiscard]] static Value parse(std::string_view json);
  /// With its keys in order. Throws std::invalid_argument past the limits, for a number that is not finite,
  /// and for text that is not UTF-8.
  [[nodiscard]] std::string json() const;

  [[nodiscard]] const Content& content() const { return content_; }
  [[nodiscard]] bool is_null() const { return content_.index() == 0; }
  [[nodiscard]] bool flag(bool otherwise = false) const;
  [[nodiscard]] double number(double otherwise = 0) const;
  [[nodiscard]] const std::string& text() const;
  [[nodiscard]] const List& list() const;
  [[nodiscard]] const Table& table() const;
  /// Null unless it is a table with this key.
  [[nodiscard]] const Value& operator[](std::string_view key) const;

  friend bool operator==(const Value& a, const Value& b);

 private:
  Content content_;
};

/// As files keep it: its JSON, or nothing for null.
[[nodiscard]] inline std::string stored_json(const Value& value) {
  return value.is_null() ? "" : value.json();
}

}  // namespace kerf
