#include "server/cli/expectation.hpp"

#include <algorithm>
#include <cmath>

#include <nlohmann/json.hpp>

namespace kerf {
namespace {

using Mismatch = std::optional<std::string>;

constexpr double kNumberTolerance = 0.001;

std::string brief(const nlohmann::json& value) {
  constexpr std::size_t kMostBytes = 120;
  const std::string text = value.dump(-1, ' ', true, nlohmann::json::error_handler_t::replace);
  return text.size() > kMostBytes ? text.substr(0, kMostBytes) + "..." : text;
}

/// Such as {"min": 1, "max": 2}.
bool is_number_range(const nlohmann::json& expected) {
  const auto has = [&](const char* key) {
    return expected.contains(key) && expected[key].is_number() ? 1U : 0U;
  };
  return expected.is_object() && !expected.empty() && has("min") + has("max") == expected.size();
}

// NOLINTBEGIN(misc-no-recursion): kMaxJsonLineDepth bounds it.
Mismatch difference_at(const std::string& path, const nlohmann::json& expected, const nlohmann::json& shown);

Mismatch difference_in_list(const std::string& path, const nlohmann::json& expected,
                            const nlohmann::json& shown) {
  if (expected.size() != shown.size()) {
    return path + " has " + std::to_string(shown.size()) + " items, not " + std::to_string(expected.size());
  }
  for (std::size_t i = 0; i < expected.size(); ++i) {
    if (auto found = difference_at(path + '[' + std::to_string(i) + ']', expected[i], shown[i])) return found;
  }
  return std::nullopt;
}

/// For a list, {"count": 2}, {"some": {...}} and {"none": {...}} ask about its items.
Mismatch difference_among(const std::string& path, const nlohmann::json& expected,
                          const nlohmann::json& shown) {
  for (const auto& item : expected.items()) {
    const auto fits = [&](const nlohmann::json& each) { return !difference_at(path, item.value(), each); };
    if (item.key() == "count") {
      if (auto found = difference_at("the count of " + path, item.value(), shown.size())) return found;
    } else if (item.key() != "some" && item.key() != "none") {
      return path + R"( is a list, so it takes "count", "some" and "none", and not )" + brief(item.key());
    } else if (std::any_of(shown.begin(), shown.end(), fits) != (item.key() == "some")) {
      return path + (item.key() == "some" ? " has no item like " : " has an item like ") +
             brief(item.value());
    }
  }
  return std::nullopt;
}

Mismatch difference_at(const std::string& path, const nlohmann::json& expected, const nlohmann::json& shown) {
  if (shown.is_array() && expected.is_array()) return difference_in_list(path, expected, shown);
  if (shown.is_array() && expected.is_object()) return difference_among(path, expected, shown);
  if (shown.is_object() && expected.is_object()) {
    for (const auto& item : expected.items()) {
      const std::string inner = path.empty() ? item.key() : path + '.' + item.key();
      if (!shown.contains(item.key())) return "there is no " + brief(inner);
      if (auto found = difference_at(inner, item.value(), shown[item.key()])) return found;
    }
    return std::nullopt;
  }
  bool is_met = expected == shown;
  if (shown.is_number() && expected.is_number()) {
    is_met = std::abs(shown.get<double>() - expected.get<double>()) <= kNumberTolerance;
  } else if (shown.is_number() && is_number_range(expected)) {
    is_met = shown >= expected.value("min", shown) && shown <= expected.value("max", shown);
  }
  return is_met ? std::nullopt : Mismatch{path + " is " + brief(shown) + ", not " + brief(expected)};
}
// NOLINTEND(misc-no-recursion)

}  // namespace

std::optional<std::string> unmet_expectation(const nlohmann::json& expected, const nlohmann::json& shown) {
  return difference_at("", expected, shown);
}

}  // namespace kerf
