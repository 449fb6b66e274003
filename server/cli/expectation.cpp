#include "server/cli/expectation.hpp"

#include <algorithm>
#include <cmath>

#include <nlohmann/json.hpp>

#include "server/cli/json_lines.hpp"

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

/// What is shown, with one item in each list, since an empty list cannot say which keys its items have. Null
/// stands for any JSON.
nlohmann::json pattern_of(const nlohmann::json& shown) {
  const auto items = nlohmann::json::parse(R"({
    "scores": {"player": 0, "points": 0},
    "texts": {"key": "", "text": "", "player": 0, "at": [0, 0]},
    "countdowns": {"key": "", "text": "", "player": 0, "seconds": 0},
    "buttons": {"key": "", "text": "", "player": 0},
    "messages": {"key": "", "text": "", "player": 0},
    "barred": {"player": 0},
    "ropes": {"name": "", "from": [0, 0], "to": [0, 0]},
    "joints": {"name": "", "kind": "", "at": [0, 0]},
    "fragments": {"id": 0, "shape": "", "name": "", "area": 0, "at": [0, 0], "angle": 0, "velocity": [0, 0], "spin": 0}
  })");
  nlohmann::json pattern;
  for (const auto& entry : shown.items()) {
    const nlohmann::json& value = entry.value();
    if (items.contains(entry.key())) {
      pattern[entry.key()] = nlohmann::json::array({items[entry.key()]});
    } else {
      const bool is_free = entry.key() == "data" || entry.key() == "hand_on" || entry.key() == "outcome" ||
                           entry.key() == "next" || value.is_structured();
      pattern[entry.key()] = is_free ? nlohmann::json{} : value;
    }
  }
  return pattern;
}

[[noreturn]] void refuse_expectation(const std::string& path, const std::string& cause) {
  throw LineRefusal{"bad_step", '"' + path + "\" " + cause};
}

void check_expected_number(const std::string& path, const nlohmann::json& expected) {
  if (expected.is_number()) return;
  if (!is_number_range(expected)) {
    refuse_expectation(
        path, R"(must be a number or a range, such as {"min": 1, "max": 2}, not )" + brief(expected));
  }
  if (expected.size() == 2 && expected["min"] > expected["max"])
    refuse_expectation(path, R"(has a "min" that is more than its "max")");
}

// It recurses: kMaxJsonLineDepth bounds it.
void check_expected(const std::string& path, const nlohmann::json& expected, const nlohmann::json& pattern);

void check_expected_list(const std::string& path, const nlohmann::json& expected,
                         const nlohmann::json& pattern) {
  if (expected.is_array()) {
    if (pattern.size() == 2 && expected.size() != 2)
      refuse_expectation(path, "must be a point, such as [1, 2]");
    for (std::size_t i = 0; i < expected.size(); ++i)
      check_expected(path + '[' + std::to_string(i) + ']', expected[i], pattern[0]);
    return;
  }
  const std::string choices = R"(is a list, so it takes a list, or "count", "some" and "none", and not )";
  if (!expected.is_object()) refuse_expectation(path, choices + brief(expected));
  for (const auto& item : expected.items()) {
    if (item.key() == "count") {
      check_expected_number(path + ".count", item.value());
    } else if (item.key() == "some" || item.key() == "none") {
      check_expected(path + '.' + item.key(), item.value(), pattern[0]);
    } else {
      refuse_expectation(path, choices + brief(item.key()));
    }
  }
}

/// Under "none", a slip would otherwise pass for ever, since it matches nothing.
void check_expected(const std::string& path, const nlohmann::json& expected, const nlohmann::json& pattern) {
  if (pattern.is_number()) {
    check_expected_number(path, expected);
  } else if (pattern.is_array()) {
    check_expected_list(path, expected, pattern);
  } else if (!pattern.is_null() && expected.type() != pattern.type()) {
    refuse_expectation(path, std::string{pattern.is_object() ? "must be an " : "must be a "} +
                                 pattern.type_name() + ", not " + brief(expected));
  } else if (pattern.is_object()) {
    for (const auto& item : expected.items()) {
      if (!pattern.contains(item.key())) {
        std::string known;
        for (const auto& entry : pattern.items()) known += (known.empty() ? "" : ", ") + entry.key();
        refuse_expectation(path,
                           "has the unknown key " + brief(item.key()) + "; the known ones are " + known);
      }
      check_expected(path + '.' + item.key(), item.value(), pattern[item.key()]);
    }
  }
}

Mismatch difference_at(const std::string& path, const nlohmann::json& expected, const nlohmann::json& shown);

/// 0 for a match. A wrong number counts for less than 1, so that an item of the right name is the nearest.
double distance_from(const nlohmann::json& expected, const nlohmann::json& shown) {
  constexpr double kUnlike = 100;
  if (!difference_at("", expected, shown)) return 0;
  double sum = 0;
  if (expected.is_object() && shown.is_object()) {
    for (const auto& item : expected.items())
      sum += shown.contains(item.key()) ? distance_from(item.value(), shown[item.key()]) : kUnlike;
    return sum;
  }
  if (expected.is_array() && shown.is_array() && expected.size() == shown.size()) {
    for (std::size_t i = 0; i < expected.size(); ++i) sum += distance_from(expected[i], shown[i]);
    return sum;
  }
  if (!shown.is_number() || !(expected.is_number() || is_number_range(expected))) return kUnlike;
  const double value = shown.get<double>();
  const double gap =
      expected.is_number()
          ? std::abs(value - expected.get<double>())
          : std::max({expected.value("min", value) - value, value - expected.value("max", value), 0.0});
  return 1 - 1 / (1 + gap);
}

/// Names the item that comes nearest, with its values for the keys that were asked about.
std::string nearest_item(const std::string& path, const nlohmann::json& expected,
                         const nlohmann::json& list) {
  if (list.empty()) return "it is empty";
  // NOLINTNEXTLINE(modernize-use-ranges): a JSON iterator is no range's.
  const auto nearest = std::min_element(list.begin(), list.end(), [&](const auto& a, const auto& b) {
    return distance_from(expected, a) < distance_from(expected, b);
  });
  nlohmann::json values = *nearest;
  if (expected.is_object() && values.is_object()) {
    for (const auto& item : nearest->items()) {
      if (!expected.contains(item.key())) values.erase(item.key());
    }
  }
  return "the nearest is " + path + '[' + std::to_string(nearest - list.begin()) + "], with " + brief(values);
}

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
    } else if (std::ranges::any_of(shown.get_ref<const nlohmann::json::array_t&>(), fits) !=
               (item.key() == "some")) {
      if (item.key() == "none") return path + " has an item like " + brief(item.value());
      return path + " has no item like " + brief(item.value()) + "; " +
             nearest_item(path, item.value(), shown);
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

}  // namespace

std::optional<std::string> unmet_expectation(const nlohmann::json& expected, const nlohmann::json& shown) {
  check_expected("expect", expected, pattern_of(shown));
  return difference_at("", expected, shown);
}

}  // namespace kerf
