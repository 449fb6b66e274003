// A match under a script that the test gives as text.
#pragma once

#include <map>

#include "server/arenas/loader.hpp"
#include "server/game/script/script_mode.hpp"
#include "tests/game/scenes.hpp"

namespace kerf::scenes {

inline const std::string kCrateScene =
    "gravity = [0, 0]\ncut_push = 0\n"
    "shape = [{ name = 'crate', box = [2, 2] }, { name = 'ball', circle = 0.25 }]\n"
    "place = [{ name = 'crate', shape = 'crate', at = [0, 4] }]\n";
inline const Path kThroughCrate{{0, 2}, {0, 6}};

/// `files` are those beside rules.lua.
inline std::shared_ptr<const Arena> scripted_arena(const std::string& lua,
                                                   const std::string& toml = kCrateScene,
                                                   std::map<std::string, std::string> files = {}) {
  files["rules.lua"] = lua;
  const auto read = [&](const std::string& path) {
    if (!files.contains(path)) throw std::invalid_argument{"there is no such file"};
    return Bytes{files[path].begin(), files[path].end()};
  };
  return std::make_shared<const Arena>(
      parse_arena({"test", "test.toml", "script = 'rules.lua'\n" + toml, read}));
}

inline Match scripted(const std::string& lua, const std::string& toml = kCrateScene) {
  return joined(scripted_arena(lua, toml));
}

inline void restart(Match& match) {
  match = Match::restore(std::make_shared<const Arena>(match.arena()), match.save());
}

/// What it has printed since the last call, with "|" between the lines.
inline std::string printed(Match& match) {
  std::string all;
  for (const std::string& line : match.take_log()) all += (all.empty() ? "" : "|") + line;
  return all;
}

/// The message of what `action` throws.
inline std::string failure_of(const auto& action) {
  try {
    action();
    return "it does not fail";
  } catch (const std::exception& error) {
    return error.what();
  }
}

/// What these statements print in on_start, or else the error.
inline std::string output_of(const std::string& statements) {
  std::string lines;
  const std::string failure = failure_of([&] {
    Match match = scripted("function on_start() " + statements + " end");
    lines = printed(match);
  });
  return failure == "it does not fail" ? lines : failure;
}

}  // namespace kerf::scenes
