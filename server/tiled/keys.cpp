#include "server/tiled/keys.hpp"

#include <algorithm>
#include <sstream>
#include <vector>

#include "server/settings/setting.hpp"
#include "server/tiled/limits.hpp"
#include "server/tiled/toml_text.hpp"

namespace kerf::tiled {
namespace {

// What a property means goes by its key and not by its type, since JSON gives the members of a class no type.
const arena_keys::Keys kFileKeys{"sprite", "picture", "cut_picture", "backdrop", "script", "sounds"};
const arena_keys::Keys kTextKeys{"name",      "label", "title", "description", "shape", "layer",
                                 "cut_sound", "a",     "b"};
const arena_keys::Keys kTextOrTableKeys{"material", "from", "to"};
const arena_keys::Keys kNameListKeys{"shapes", "sides", "passes"};
const arena_keys::Keys kColourKeys{"colour", "background"};
const arena_keys::Keys kPairKeys{"gravity", "size", "velocity", "axis"};

bool is_among(const arena_keys::Keys& keys, std::string_view key) {
  return std::ranges::count(keys, key) > 0;
}

/// The parts between separators, trimmed. Empty ones are dropped.
std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> parts;
  std::istringstream stream{text};
  for (std::string part; std::getline(stream, part, separator);) {
    const std::size_t start = part.find_first_not_of(" \t\n");
    if (start != std::string::npos)
      parts.push_back(part.substr(start, part.find_last_not_of(" \t\n") + 1 - start));
  }
  return parts;
}

/// A new property in Tiled is a string, and many stay so whatever they hold.
Json value_from_text(const std::string& key, const std::string& text) {
  if (is_among(kTextKeys, key)) return text;
  const std::optional<Json> parsed = parse_toml_value(text);
  if (parsed && parsed->is_structured()) return *parsed;
  if (is_among(kNameListKeys, key)) return split(text, ',');
  return parsed && !parsed->is_string() && !is_among(kTextOrTableKeys, key) ? *parsed : Json(text);
}

/// False if an earlier property has given a part of the key a value that is no table.
bool set_nested(Json& table, const std::vector<std::string>& parts, Json value) {
  Json* slot = &table;
  for (const std::string& part : parts) {
    if (*slot == true) *slot = Json::object();  // As with bomb = true and bomb.radius.
    if (!slot->is_null() && !slot->is_object()) return false;
    slot = &(*slot)[part];
  }
  *slot = std::move(value);
  return true;
}

}  // namespace

arena_keys::Keys without(arena_keys::Keys keys, const arena_keys::Keys& unwanted) {
  std::erase_if(keys, [&](std::string_view key) { return is_among(unwanted, key); });
  return keys;
}

Json table_from(const Properties& properties, const arena_keys::Keys& keys, const std::string& owner,
                const std::string& where, OutputFolder& folder, Notes& notes) {
  const std::string not_a_key = ", which a map cannot set for " + owner;
  Json table = Json::object();
  for (const auto& [name, property] : properties) {
    const std::vector<std::string> parts = split(name, '.');
    const std::string subject = "property " + in_quotes(name);
    if (parts.empty() || parts.size() > kMaxKeyParts || !is_among(keys, parts[0])) {
      notes.leave_out(where, subject + not_a_key);
      continue;
    }
    Json value = property.value;
    if (value.is_null()) {
      notes.leave_out(where, subject + ", a list or a class with nothing set; write it as a string of TOML");
      continue;
    }
    if (value.is_string()) {
      const auto text = value.get<std::string>();
      if (text.empty()) continue;  // It is how Tiled writes a file or a colour that is not set.
      if (is_among(kFileKeys, parts[0]) && !text.starts_with('{')) {
        value = folder.name_of(within(where, [&, &from = property.folder] { return path_from(from, text); }));
      } else if (is_among(kColourKeys, parts[0]) && text.size() == 9 && text.starts_with('#')) {
        value = '#' + text.substr(3);  // Tiled's colours are #aarrggbb.
        if (lower_cased(text.substr(1, 2)) != "ff")
          notes.leave_out(where, "the transparency of " + in_quotes(name));
      } else {
        value = value_from_text(parts.back(), text);
      }
    }
    if (!set_nested(table, parts, std::move(value))) {
      notes.leave_out(where, subject + ", since " + in_quotes(parts[0]) + " is set too");
    }
  }
  for (const std::string_view key : kPairKeys) {
    const auto pair = table.find(key);
    if (pair != table.end() && pair->size() == 2 && pair->contains("x") && pair->contains("y")) {
      *pair = Json::array({pair->at("x"), pair->at("y")});
    }
  }
  return table;
}

Json take(Json& table, std::string_view key) {
  const auto found = table.find(key);
  if (found == table.end()) return nullptr;
  Json value = std::move(*found);
  table.erase(found);
  return value;
}

}  // namespace kerf::tiled
