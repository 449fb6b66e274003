#include "server/cli/json_lines.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <limits>
#include <system_error>

#include <nlohmann/json.hpp>

namespace kerf {
namespace {

constexpr std::string_view kMalformedLine = "malformed";
// The parser takes no number that is not finite, so the largest finite one stands in for them.
constexpr double kNotFinite = std::numeric_limits<double>::max();
constexpr std::string_view kNotFiniteText = "1.7976931348623157e308";

/// Reads up to LF, CRLF or CR, and keeps one byte more than the limit at most. False at the end.
bool read_case_line(std::streambuf& in, std::string& line) {
  line.clear();
  for (int c = in.sbumpc(); c != EOF; c = in.sbumpc()) {
    if (c == '\r' && in.sgetc() == '\n') in.sbumpc();
    if (c == '\r' || c == '\n') return true;
    if (line.size() <= kMaxJsonLineBytes) line += static_cast<char>(c);
  }
  return !line.empty();
}

/// The length of the string that opens `text`, quotes included.
std::size_t quoted_length(std::string_view text) {
  std::size_t end = 1;
  while (end < text.size() && text[end] != '"') end += text[end] == '\\' ? 2 : 1;
  return std::min(end + 1, text.size());
}

/// NaN and Infinity, as Python and JavaScript write them, and numbers too large for a double.
bool spells_no_finite_number(const std::string& word) {
  char* end = nullptr;
  return !std::isfinite(std::strtod(word.c_str(), &end)) && *end == '\0';
}

/// Bounds the nesting before the parser builds anything, and replaces numbers that are not finite.
std::string screened_for_parser(std::string_view text) {
  constexpr std::string_view kBreaks = "\"[]{},: \t";
  std::string screened;
  for (int depth = 0; !text.empty();) {
    const char first = text.front();
    depth += first == '[' || first == '{' ? 1 : first == ']' || first == '}' ? -1 : 0;
    if (depth > kMaxJsonLineDepth) {
      throw LineRefusal{kMalformedLine, "it nests more than " + std::to_string(kMaxJsonLineDepth) + " deep"};
    }
    const std::string word{text.substr(
        0, first == '"' ? quoted_length(text) : std::max<std::size_t>(1, text.find_first_of(kBreaks)))};
    screened += spells_no_finite_number(word) ? kNotFiniteText : word;
    text.remove_prefix(word.size());
  }
  return screened;
}

std::string as_json_text(const nlohmann::json& value) {
  return value.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

/// Returns false if the line was refused.
bool answer_case_line(std::string_view text, std::size_t number, std::ostream& out,
                      const AnswerLine& answer) {
  const std::string line_name = "line " + std::to_string(number);
  std::string name;
  try {
    const nlohmann::json line = parse_json_line(text);
    const nlohmann::json given = line.value("name", nlohmann::json{});
    name = "\"name\":" + as_json_text(given) + ",";
    const std::string members = answer({line, ""}, given.is_string() ? given.get<std::string>() : line_name);
    out << '{' << name << members << "}\n";
    return true;
  } catch (const LineRefusal& refusal) {
    out << '{' << name << "\"error\":" << as_json_text(refusal.error())
        << ",\"message\":" << as_json_text(line_name + ": " + refusal.what()) << "}\n";
    return false;
  }
}

double number_in(const nlohmann::json& value) {
  const auto number = value.get<double>();
  return number == kNotFinite ? std::numeric_limits<double>::infinity() : number;
}

}  // namespace

nlohmann::json parse_json_line(std::string_view text) {
  if (text.size() > kMaxJsonLineBytes) {
    throw LineRefusal{kMalformedLine, "it is longer than " + std::to_string(kMaxJsonLineBytes) + " bytes"};
  }
  if (text.find('\0') != std::string_view::npos) throw LineRefusal{kMalformedLine, "it holds a NUL byte"};
  try {
    nlohmann::json value = nlohmann::json::parse(screened_for_parser(text));
    if (!value.is_object()) throw LineRefusal{kMalformedLine, "it must be a JSON object"};
    return value;
  } catch (const nlohmann::json::exception& error) {
    // The parser's text goes on to quote the input, which may be megabytes long.
    std::string_view cause = error.what();
    cause = cause.substr(0, std::min<std::size_t>(cause.find("; last read"), 300));
    if (const std::size_t column = cause.find("column"); column != std::string_view::npos)
      cause.remove_prefix(column);
    throw LineRefusal{kMalformedLine, "it is not JSON: " + std::string{cause}};
  }
}

JsonField JsonField::operator[](const std::string& key) const {
  if (!value_->is_object()) refuse("an object");
  std::string path = path_.empty() ? key : path_ + "." + key;
  const auto member = value_->find(key);
  if (member == value_->end()) throw LineRefusal{kMalformedLine, "\"" + path + "\" is missing"};
  return {*member, std::move(path)};
}

double JsonField::number() const {
  if (!value_->is_number()) refuse("a number");
  return number_in(*value_);
}

std::string JsonField::text() const {
  if (!value_->is_string()) refuse("a string");
  return value_->get<std::string>();
}

std::vector<Vec2> JsonField::points() const {
  if (!value_->is_array()) refuse("a list of points, such as [[0, 0], [1, 2]]");
  std::vector<Vec2> points;
  for (const nlohmann::json& point : *value_) {
    if (!point.is_array() || point.size() != 2 || !point[0].is_number() || !point[1].is_number()) {
      JsonField{point, path_ + "[" + std::to_string(points.size()) + "]"}.refuse(
          "a point of two numbers, [x, y]");
    }
    points.push_back({number_in(point[0]), number_in(point[1])});
  }
  return points;
}

RawShape JsonField::rings() const {
  if (!value_->is_array() || (!value_->empty() && value_->front().is_array() && !value_->front().empty() &&
                              value_->front().front().is_number())) {
    refuse("a list of rings, such as [[[0, 0], [1, 0], [0, 1]]]");
  }
  RawShape rings;
  for (const nlohmann::json& ring : *value_) {
    rings.push_back(JsonField{ring, path_ + "[" + std::to_string(rings.size()) + "]"}.points());
  }
  return rings;
}

void JsonField::refuse(const std::string& expected) const {
  throw LineRefusal{kMalformedLine, "\"" + path_ + "\" must be " + expected};
}

void for_each_line(const std::string& file, Console& console,
                   const std::function<bool(std::string_view, std::size_t)>& use) {
  std::ifstream opened;
  if (!file.empty() && file != "-") {
    opened.open(file, std::ios::binary);
    if (!opened) throw std::system_error{errno, std::generic_category(), "cannot read " + file};
    if (std::filesystem::is_directory(file))
      throw std::runtime_error{"cannot read " + file + ": it is a folder"};
  }
  std::streambuf& in = opened.is_open() ? *opened.rdbuf() : *console.in.rdbuf();
  std::string line;
  for (std::size_t number = 1; read_case_line(in, line); ++number) {
    if (number == 1 && (line.starts_with("\xFF\xFE") || line.starts_with("\xFE\xFF"))) {
      throw std::runtime_error{"the input is UTF-16: save it as UTF-8"};
    }
    constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
    const std::string_view text =
        std::string_view{line}.substr(line.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
    if (text.size() <= kMaxJsonLineBytes && text.find_first_not_of(" \t") == std::string_view::npos) continue;
    const bool goes_on = use(text, number);
    // Flush now, since another program may be waiting for it before it sends the next line.
    if (!console.out.flush()) throw std::runtime_error{"cannot write the answers"};
    if (!goes_on) return;
  }
}

int answer_json_lines(const std::string& file, Console& console, const AnswerLine& answer) {
  int status = kExitOk;
  for_each_line(file, console, [&](std::string_view text, std::size_t number) {
    if (!answer_case_line(text, number, console.out, answer)) status = kExitRefused;
    return true;
  });
  return status;
}

}  // namespace kerf
