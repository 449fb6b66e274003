// kerf-sim, from its arguments to its exit status.
#pragma once

#include <iosfwd>
#include <span>

namespace kerf::sim {

inline constexpr int kExitPassed = 0;
inline constexpr int kExitFailed = 1;
inline constexpr int kExitBadSetup = 2;
inline constexpr int kExitToolLimited = 3;

struct Streams {
  std::ostream& out;
  std::ostream& err;
  int columns = 0;  // The terminal's width; 0 if `err` is no terminal.
};

/// While the bots play, SIGINT, SIGTERM and SIGHUP end the run, so the process's other threads must block
/// them.
[[nodiscard]] int run_program(std::span<const char* const> arguments, const Streams& streams);

}  // namespace kerf::sim
