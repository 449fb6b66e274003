// A TOML document as a tree. Each value knows its file, line and key, so that every error can name them.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "protocol/units.hpp"
#include "server/settings/setting_error.hpp"

namespace kerf {

/// One value. Its accessors throw SettingError if it is of the wrong kind or out of range.
class Setting {
 public:
  enum class Kind : std::uint8_t { kTable, kList, kText, kNumber, kFlag, kDate };

  /// The top table of a document. `file` is what errors call it.
  [[nodiscard]] static Setting parse(std::string_view toml, const std::string& file);

  [[nodiscard]] SettingFault fault(std::string cause) const;
  [[noreturn]] void refuse(std::string cause) const;
  /// Refuses a name that is not among `known`, and offers one that it may be a slip for, or else lists them.
  /// `what` is such as "key".
  [[noreturn]] void refuse_unknown(std::string_view what, std::string_view name,
                                   std::span<const std::string_view> known) const;

  [[nodiscard]] bool is(Kind kind) const { return kind_ == kind; }
  /// The last part of its key.
  [[nodiscard]] std::string_view name() const { return name_; }

  [[nodiscard]] bool flag() const;
  [[nodiscard]] const std::string& text() const;
  [[nodiscard]] double number(Range range) const;
  [[nodiscard]] std::uint32_t whole(Range range) const;
  [[nodiscard]] Vec2 pair(Range range) const;
  /// [low, high], or one number for both.
  [[nodiscard]] Range interval(Range range) const;
  /// "#rrggbb" or "#rgb".
  [[nodiscard]] Colour colour() const;
  [[nodiscard]] std::span<const Setting> list(std::size_t most) const;

  /// A table's values, in the order of the file.
  [[nodiscard]] std::span<const Setting> entries() const;
  /// Refuses a table that has any other key.
  void allow_keys(const std::vector<std::string_view>& keys) const;
  /// Null if the table lacks it.
  [[nodiscard]] const Setting* find(std::string_view key) const;
  [[nodiscard]] const Setting& require(std::string_view key) const;
  /// The tables under `[[key]]`; none if there is no such key.
  [[nodiscard]] std::span<const Setting> tables(std::string_view key, std::size_t most) const;

  // These leave `value` as it is when the table lacks the key.
  void read(std::string_view key, bool& value) const;
  void read(std::string_view key, Colour& value) const;
  void read(std::string_view key, double& value, Range range) const;
  void read(std::string_view key, std::uint32_t& value, Range range) const;
  void read(std::string_view key, Vec2& value, Range range) const;
  void read(std::string_view key, Range& value, Range range) const;

 private:
  friend struct SettingBuilder;

  /// Shared by the items of a list, of which there may be very many.
  struct Origin {
    std::string file;
    std::string key;
  };

  void expect(Kind kind, std::string_view wanted) const;

  std::shared_ptr<const Origin> origin_;
  std::uint32_t line_ = 0;
  Kind kind_ = Kind::kTable;
  double number_ = 0;  // Of a number or a flag.
  std::string name_;
  std::string text_;
  std::vector<Setting> children_;
};

/// ASCII letters in lower case, and all else as it is.
[[nodiscard]] std::string lower_cased(std::string_view text);

/// Counts letters that are added, dropped or replaced, and neighbours that are swapped.
[[nodiscard]] std::size_t edit_distance(std::string_view a, std::string_view b);
/// In any letter case. `known` must not be empty.
[[nodiscard]] std::string_view nearest_name(std::string_view typed, std::span<const std::string_view> known);

/// A number as a message shows it: "0.25", "60".
[[nodiscard]] std::string spelled(double number);

/// A user's text as a message shows it: in quotes, and cut short if it is long.
[[nodiscard]] std::string in_quotes(std::string_view text);

}  // namespace kerf
