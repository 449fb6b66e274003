// Writes a JSON object with its keys in the order given, without the weight of a JSON library's header.
#pragma once

#include <string>
#include <string_view>

namespace kerf {

/// Quoted and escaped, with what is not UTF-8 replaced. It is defined in result.cpp, which has the library.
[[nodiscard]] std::string json_string(std::string_view text);

/// Keys are written as they are.
class JsonLine {
 public:
  JsonLine& json(std::string_view key, std::string_view value) {
    fields_.append(fields_.empty() ? "\"" : ",\"").append(key).append("\":").append(value);
    return *this;
  }
  JsonLine& text(std::string_view key, std::string_view value) { return json(key, json_string(value)); }
  JsonLine& flag(std::string_view key, bool value) { return json(key, value ? "true" : "false"); }

  template <typename Number>
  JsonLine& number(std::string_view key, Number value) {
    return json(key, std::to_string(value));
  }

  template <typename Items, typename ToJson>
  JsonLine& list(std::string_view key, const Items& items, ToJson to_json) {
    std::string joined;
    for (const auto& item : items) joined.append(joined.empty() ? "" : ",").append(to_json(item));
    return json(key, "[" + joined + "]");
  }

  [[nodiscard]] std::string str() const { return "{" + fields_ + "}"; }

 private:
  std::string fields_;
};

}  // namespace kerf
