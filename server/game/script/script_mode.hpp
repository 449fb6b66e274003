// The Mode that runs an arena's Lua script. docs/scripts.md has the interface.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "server/game/mode.hpp"

namespace kerf {

/// A script has failed. what() is "FILE:LINE: CAUSE", and then a traceback on further lines.
class ScriptError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Loads the script. It and each of the mode's calls throw ScriptError. `arena` is borrowed.
[[nodiscard]] std::unique_ptr<Mode> make_script_mode(const Arena& arena);

/// As "FILE:LINE: NAME", where the line is that of a function which uses it. None for a mode in C++.
[[nodiscard]] std::vector<std::string> changed_locals_of(const Mode& mode);

/// The text of a file that a script requires. It throws std::invalid_argument with the cause.
using ScriptFinder = std::function<std::string(const std::string& path)>;

struct ScriptFunction {
  std::string name;
  std::string file;
  std::uint32_t line = 0;
};

/// Loads a script whose files come from `find`, and gives its global functions. Throws ScriptError.
[[nodiscard]] std::vector<ScriptFunction> try_script(const Arena& arena, const ScriptFinder& find);

[[nodiscard]] std::span<const std::string_view> script_callbacks();

}  // namespace kerf
