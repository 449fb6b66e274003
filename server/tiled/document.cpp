#include "server/tiled/document.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>

#include "server/settings/setting.hpp"
#include "server/settings/small_file.hpp"
#include "server/tiled/limits.hpp"
#include "server/tiled/report.hpp"
#include "server/tiled/xml_document.hpp"

namespace kerf::tiled {
namespace {

void check_json_nesting(std::string_view text) {
  std::size_t depth = 0;
  bool quoted = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '"') quoted = !quoted;
    if (quoted) {
      if (c == '\\') ++i;
    } else if (c == '[' || c == '{') {
      if (++depth > kMaxNesting)
        throw ImportError{"it is nested more than " + std::to_string(kMaxNesting) + " deep"};
    } else if ((c == ']' || c == '}') && depth > 0) {
      --depth;
    }
  }
}

Json parse_json(std::string_view text) {
  check_json_nesting(text);
  try {
    return Json::parse(text);
  } catch (const Json::exception& error) {
    // The library's message starts with its own code, and ends with as much of the file as it last read.
    const std::string message = error.what();
    const std::size_t start = message.find("] ") + 2;
    throw ImportError{"it is not valid JSON: " +
                      message.substr(start, std::min<std::size_t>(message.find("; last read") - start, 200))};
  }
}

/// UTF-8 with no BOM, and with LF for CRLF.
std::string clean_text(const Bytes& bytes) {
  std::string text;
  for (const std::uint8_t byte : bytes) {
    if (byte == '\n' && text.ends_with('\r')) text.pop_back();
    text += static_cast<char>(byte);
  }
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff"))
    throw ImportError{"it is UTF-16; save it as UTF-8"};
  if (text.starts_with("\xef\xbb\xbf")) text.erase(0, 3);
  return text;
}

void check_utf8(const std::string& text) {
  try {
    (void)Json(text).dump();
  } catch (const Json::exception&) {
    throw ImportError{"it is not UTF-8"};
  }
}

const Json* field_in(const Json& node, const char* key) {
  if (!node.is_object())
    throw ImportError{"a table with " + in_quotes(key) + " was expected, not " + node.type_name()};
  const auto found = node.find(key);
  return found == node.end() || found->is_null() ? nullptr : &*found;
}

}  // namespace

Json DocumentReader::read(const std::filesystem::path& file, const std::string& type) {
  std::string text;
  try {
    text = clean_text(read_small_file(file, kMaxFileBytes));
  } catch (const std::invalid_argument& error) {
    throw ImportError{error.what()};
  }
  bytes_ += text.size();
  if (files_++ > kMaxFiles || bytes_ > kMaxTotalBytes) {
    throw ImportError{"a map may use " + std::to_string(kMaxFiles) + " tilesets and templates, of " +
                      std::to_string(kMaxTotalBytes >> 20U) + " MiB in all"};
  }
  const std::size_t start = text.find_first_not_of(" \t\r\n");
  if (start == std::string::npos) throw ImportError{"it is empty"};
  const std::string refusal = "it is not a Tiled " + type;
  if (text[start] != '<' && text[start] != '{')
    throw ImportError{refusal + ": it is neither XML nor a JSON object"};
  check_utf8(text);
  Json document = text[start] == '<' ? parse_xml(text) : parse_json(text);
  // Old versions, and tools other than Tiled, leave the type out.
  const bool is_alike = document.contains(type == "template" ? "object" : "tilewidth");
  const std::string found = text_in(document, "type", is_alike ? type : "");
  if (found != type) throw ImportError{refusal + (found.empty() ? "" : ", but a " + in_quotes(found))};
  return document;
}

double number_in(const Json& node, const char* key, double fallback) {
  const Json* field = field_in(node, key);
  if (!field) return fallback;
  double number = std::numeric_limits<double>::quiet_NaN();
  if (field->is_number()) number = field->get<double>();
  if (field->is_string()) {
    const auto& text = field->get_ref<const std::string&>();
    const char* end = text.data() + text.size();
    if (std::from_chars(text.data(), end, number).ptr != end)
      number = std::numeric_limits<double>::quiet_NaN();
  }
  if (std::isnan(number) || std::abs(number) > 1e12)
    throw ImportError{in_quotes(key) + " must be a number within ±10¹²"};
  return number;
}

bool flag_in(const Json& node, const char* key, bool fallback) {
  const Json* field = field_in(node, key);
  if (!field) return fallback;
  if (*field == true || *field == "true" || *field == "1" || *field == 1) return true;
  if (*field == false || *field == "false" || *field == "0" || *field == 0) return false;
  throw ImportError{in_quotes(key) + " must be true or false"};
}

std::string text_in(const Json& node, const char* key, const std::string& fallback) {
  const Json* field = field_in(node, key);
  if (!field) return fallback;
  if (!field->is_string() || field->get_ref<const std::string&>().size() > kMaxTextBytes) {
    throw ImportError{in_quotes(key) + " must be text of at most " + std::to_string(kMaxTextBytes) +
                      " bytes"};
  }
  return field->get<std::string>();
}

std::uint32_t whole_in(const Json& node, const char* key) {
  const double number = number_in(node, key);
  if (number < 0 || number > std::numeric_limits<std::uint32_t>::max() || number != std::floor(number)) {
    throw ImportError{in_quotes(key) + " must be a whole number of 32 bits, not " + spelled(number)};
  }
  return static_cast<std::uint32_t>(number);
}

std::span<const Json> list_in(const Json& node, const char* key) {
  const Json* field = field_in(node, key);
  if (!field) return {};
  if (!field->is_array())
    throw ImportError{in_quotes(key) + " must be a list; save the map with Tiled 1.2 or later"};
  return field->get_ref<const Json::array_t&>();
}

std::string class_in(const Json& node, const std::string& fallback) {
  std::string name = text_in(node, "class");
  if (name.empty()) name = text_in(node, "type");
  return name.empty() ? fallback : name;
}

std::filesystem::path path_from(const std::filesystem::path& folder, std::string path) {
  if (path.find('\0') != std::string::npos) throw ImportError{in_quotes(path) + " is not a file's name"};
  std::ranges::replace(path, '\\', '/');
  return (folder / path).lexically_normal();
}

}  // namespace kerf::tiled
