#include "server/game/value.hpp"

#include <cmath>
#include <limits>
#include <stdexcept>

#include <nlohmann/json.hpp>

namespace kerf {
namespace {

void check_value_depth(int depth) {
  if (depth > kMaxValueDepth)
    throw std::invalid_argument{"it is nested more than " + std::to_string(kMaxValueDepth) + " deep"};
}

void check_value_size(std::size_t bytes) {
  if (bytes <= kMaxValueBytes) return;
  throw std::invalid_argument{"it takes " + std::to_string(bytes) + " bytes as JSON, and the limit is " +
                              std::to_string(kMaxValueBytes)};
}

Value value_from(const nlohmann::json& json, int depth) {
  if (json.is_structured()) check_value_depth(depth + 1);
  if (json.is_array()) {
    Value::List list;
    for (const nlohmann::json& item : json) list.push_back(value_from(item, depth + 1));
    return list;
  }
  if (json.is_object()) {
    Value::Table table;
    for (const auto& item : json.items()) table.emplace(item.key(), value_from(item.value(), depth + 1));
    return table;
  }
  if (json.is_boolean()) return json.get<bool>();
  if (json.is_string()) return json.get<std::string>();
  const bool is_huge = json.is_number_unsigned() && !std::in_range<std::int64_t>(json.get<std::uint64_t>());
  if (json.is_number_integer() && !is_huge) return json.get<std::int64_t>();
  return json.is_number() ? Value{json.get<double>()} : Value{};
}

struct ValueToJson {
  int depth = 0;

  nlohmann::json operator()(std::monostate) const { return nullptr; }
  nlohmann::json operator()(const auto& plain) const { return plain; }
  nlohmann::json operator()(double number) const {
    if (!std::isfinite(number)) throw std::invalid_argument{"it has a number that is not finite"};
    return number;
  }
  nlohmann::json operator()(const Value::List& list) const {
    check_value_depth(depth + 1);
    nlohmann::json json = nlohmann::json::array();
    for (const Value& item : list) json.push_back(std::visit(ValueToJson{depth + 1}, item.content()));
    return json;
  }
  nlohmann::json operator()(const Value::Table& table) const {
    check_value_depth(depth + 1);
    nlohmann::json json = nlohmann::json::object();
    for (const auto& [key, item] : table) json[key] = std::visit(ValueToJson{depth + 1}, item.content());
    return json;
  }
};

template <typename Kind>
const Kind& held_or_empty(const Value::Content& content) {
  static const Kind empty;
  const Kind* held = std::get_if<Kind>(&content);
  return held != nullptr ? *held : empty;
}

}  // namespace

Value Value::parse(std::string_view json) {
  if (json.empty()) return {};
  check_value_size(json.size());
  const nlohmann::json parsed = nlohmann::json::parse(json, nullptr, false);
  if (parsed.is_discarded()) throw std::invalid_argument{"it is not JSON"};
  return value_from(parsed, 0);
}

std::string Value::json() const {
  try {
    std::string text = std::visit(ValueToJson{}, content_).dump();
    check_value_size(text.size());
    return text;
  } catch (const nlohmann::json::type_error&) {
    throw std::invalid_argument{"it has text that is not UTF-8"};
  }
}

bool Value::flag(bool otherwise) const {
  const bool* held = std::get_if<bool>(&content_);
  return held != nullptr ? *held : otherwise;
}

double Value::number(double otherwise) const {
  if (const auto* whole = std::get_if<std::int64_t>(&content_)) return static_cast<double>(*whole);
  const double* held = std::get_if<double>(&content_);
  return held != nullptr ? *held : otherwise;
}

const std::string& Value::text() const { return held_or_empty<std::string>(content_); }
const Value::List& Value::list() const { return held_or_empty<List>(content_); }
const Value::Table& Value::table() const { return held_or_empty<Table>(content_); }

const Value& Value::operator[](std::string_view key) const {
  static const Value none;
  const auto found = table().find(key);
  return found != table().end() ? found->second : none;
}

bool operator==(const Value& a, const Value& b) { return a.content_ == b.content_; }

}  // namespace kerf
