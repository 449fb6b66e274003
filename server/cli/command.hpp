// A subcommand as plain data. CLI11 is slow to compile, so only command_line.cpp includes it.
#pragma once

#include <cstdint>
#include <functional>
#include <iosfwd>
#include <string>
#include <variant>
#include <vector>

namespace kerf {

inline constexpr int kExitOk = 0;
inline constexpr int kExitRefused = 1;  // The command ran, and its input was wrong or its work failed.
inline constexpr int kExitUsage = 2;    // A bad flag, or something that it needs is not there.

struct Console {
  std::istream& in;
  std::ostream& out;
  std::ostream& err;
};

struct Flag {
  std::string name;   // "--svg", or "FILE" for a positional argument.
  std::string value;  // What the help calls its value, such as "OUT".
  std::string help;
  /// Where the value goes. It holds the default, and lives as long as the command's `run`.
  std::variant<bool*, std::int64_t*, double*, std::string*, std::vector<std::string>*> target;
  bool required = false;
  bool hidden = false;  // Left out of --help.
};

struct Command {
  std::vector<std::string> path;  // Such as {"arena", "check"}.
  std::string summary;
  std::string examples;  // Printed under the flags.
  std::vector<Flag> flags;
  /// Gives the exit status. What it throws is printed as one line, with status kExitUsage.
  std::function<int(Console&)> run;
};

}  // namespace kerf
