// The `kerf` program as a function.
#pragma once

namespace kerf {

/// Runs the whole `kerf` command line, and gives the exit status. Call it from `main`, after register_mode.
/// `serve` takes over SIGHUP, SIGINT and SIGTERM, and returns when the server has stopped.
int run_program(int argc, const char* const* argv);

}  // namespace kerf
