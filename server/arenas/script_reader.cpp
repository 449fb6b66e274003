#include "server/arenas/script_reader.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "server/game/allowed.hpp"
#include "server/game/match.hpp"
#include "server/game/script/script_mode.hpp"

namespace kerf {
namespace {

std::string beside(const std::string& arena_file, std::string_view path) {
  return (std::filesystem::path{arena_file}.parent_path() / path).string();
}

SettingFault fault_of(const ScriptError& error, const std::string& arena_file, const std::string& main_path) {
  std::string_view message{error.what()};
  message = message.substr(0, message.find('\n'));
  const std::string_view path = message.substr(0, message.find(':'));
  std::uint32_t line = 0;
  const std::string_view rest = message.substr(std::min(path.size() + 1, message.size()));
  const char* const end = std::from_chars(rest.data(), rest.data() + rest.size(), line).ptr;
  const std::string_view cause = rest.substr(static_cast<std::size_t>(end - rest.data()));
  if (line > 0 && cause.starts_with(": "))
    return {beside(arena_file, path), line, "", std::string{cause.substr(2)}};
  return {beside(arena_file, main_path), 0, "", std::string{path == main_path ? rest.substr(1) : message}};
}

Ranking ranking_in(const Setting& setting) {
  constexpr std::array<std::string_view, 3> kNames{"none", "players", "teams"};
  const auto* const found = std::ranges::find(kNames, lower_cased(setting.text()));
  if (found == kNames.end()) setting.refuse_unknown("ranking", setting.text(), kNames);
  return static_cast<Ranking>(found - kNames.begin());
}

void refuse_misspelt(const ScriptFunction& function, const std::string& arena_file) {
  if (std::ranges::count(script_callbacks(), function.name) > 0) return;
  const std::string name = lower_cased(function.name);
  const std::string_view nearest = nearest_name(name, script_callbacks());
  const bool is_one_slip_away = edit_distance(name, nearest) <= 1;
  if (!name.starts_with("on_") && !name.starts_with("may_") && !is_one_slip_away) return;
  throw SettingError{{beside(arena_file, function.file), function.line, "",
                      "unknown callback " + in_quotes(function.name) + "; the nearest known one is " +
                          in_quotes(nearest) + ". If it is a function of your own, make it local"}};
}

}  // namespace

void read_script(const Setting& top, const ArenaSource& source, Arena& arena) {
  const Setting* setting = top.find("script");
  if (!setting) {
    for (const char* key : {"ranking", "races"}) {
      if (const Setting* entry = top.find(key)) entry->refuse(R"(goes with "script"; a mode has its own)");
    }
    return;
  }
  ArenaScript& script = arena.script.emplace();
  if (const Setting* ranking = top.find("ranking")) script.ranking = ranking_in(*ranking);
  top.read("races", script.has_races);

  std::size_t bytes = 0;
  const ScriptFinder find = [&](const std::string& path) {
    const auto known = std::ranges::find(script.files, path, &ScriptFile::path);
    if (known != script.files.end()) return known->text;
    const Bytes file = source.read_sprite(path);
    bytes += file.size();
    if (bytes > allowed::kScriptBytes || script.files.size() == allowed::kScriptFiles) {
      throw std::invalid_argument{"a script may have " + std::to_string(allowed::kScriptFiles) +
                                  " files, and " + std::to_string(allowed::kScriptBytes) + " bytes in all"};
    }
    return script.files.emplace_back(ScriptFile{path, {file.begin(), file.end()}}).text;
  };
  std::string path = setting->text();
  std::ranges::replace(path, '\\', '/');
  if (!lower_cased(path).ends_with(".lua")) setting->refuse(R"(must name a file such as "rules.lua")");
  try {
    find(path);
  } catch (const std::invalid_argument& error) {
    setting->refuse("cannot read " + in_quotes(path) + ": " + error.what());
  }
  try {
    for (const ScriptFunction& function : try_script(arena, find)) refuse_misspelt(function, source.file);
  } catch (const ScriptError& error) {
    throw SettingError{fault_of(error, source.file, path)};
  }
}

Value value_in(const Setting& setting) {
  constexpr double kLargestExact = 9e15;
  if (setting.is(Setting::Kind::kFlag)) return setting.flag();
  if (setting.is(Setting::Kind::kNumber)) {
    const double number = setting.number({-kLargestExact, kLargestExact});
    return number == std::trunc(number) ? Value{std::llround(number)} : Value{number};
  }
  if (setting.is(Setting::Kind::kList)) {
    Value::List list;
    for (const Setting& item : setting.list(kMaxValueBytes)) list.push_back(value_in(item));
    return list;
  }
  if (!setting.is(Setting::Kind::kTable)) return setting.text();
  Value::Table table;
  for (const Setting& entry : setting.entries()) table.emplace(entry.name(), value_in(entry));
  return table;
}

std::optional<SettingFault> fault_at_start(const Arena& arena, const std::string& arena_file) {
  try {
    if (arena.script) static_cast<void>(Match{std::make_shared<const Arena>(arena), 1});
    return std::nullopt;
  } catch (const ScriptError& error) {
    return fault_of(error, arena_file, arena.script->files.front().path);
  }
}

}  // namespace kerf
