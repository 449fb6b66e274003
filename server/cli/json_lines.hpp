// Commands that read a case from each line of JSON, and answer each with a line of JSON.
#pragma once

#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

#include <nlohmann/json_fwd.hpp>

#include "server/cli/command.hpp"
#include "server/geometry/shape.hpp"

namespace kerf {

inline constexpr std::size_t kMaxJsonLineBytes = 4 << 20;  // A hundred times the largest legal case.
inline constexpr int kMaxJsonLineDepth = 32;               // A case needs 4; the rest is for ignored keys.

/// Thrown to refuse one line. The rest are still answered.
class LineRefusal : public std::runtime_error {
 public:
  LineRefusal(std::string_view error, const std::string& message) : runtime_error{message}, error_{error} {}
  explicit LineRefusal(const GeometryRefusal& refusal)
      : LineRefusal{name_of(refusal.flaw), refusal.message} {}

  [[nodiscard]] const std::string& error() const { return error_; }

 private:
  std::string error_;
};

/// A value in a line. Asking for what it does not hold refuses the line as malformed, naming the value.
class JsonField {
 public:
  JsonField(const nlohmann::json& value, std::string path) : value_{&value}, path_{std::move(path)} {}

  [[nodiscard]] JsonField operator[](const std::string& key) const;
  [[nodiscard]] double number() const;
  [[nodiscard]] std::string text() const;
  [[nodiscard]] std::vector<Vec2> points() const;
  [[nodiscard]] RawShape rings() const;

  /// Such as "a.width".
  [[nodiscard]] const std::string& path() const { return path_; }
  /// Refuses the line, since this value is not `expected`, such as "a number".
  [[noreturn]] void refuse(const std::string& expected) const;

 private:
  const nlohmann::json* value_;
  std::string path_;
};

/// Gives the members of a line's answer, as JSON text, or throws LineRefusal. The title is the case's name,
/// or else its line number.
using AnswerLine = std::function<std::string(const JsonField& line, const std::string& title)>;

/// Calls `use` with each line of `file`, or of standard input if that is empty or "-", and with its number,
/// until that returns false. Blank lines are passed over. Throws if the file cannot be read or the output
/// written.
void for_each_line(const std::string& file, Console& console,
                   const std::function<bool(std::string_view, std::size_t)>& use);

/// Throws LineRefusal unless the line is a JSON object within the limits.
[[nodiscard]] nlohmann::json parse_json_line(std::string_view text);

/// Answers each line that for_each_line reads, and gives the exit status.
[[nodiscard]] int answer_json_lines(const std::string& file, Console& console, const AnswerLine& answer);

}  // namespace kerf
