#pragma once

namespace kerf {

/// The whole `kerf` command line, for the `main` of a program that has registered modes of its own.
/// Gives the exit status.
int run_program(int argc, const char* const* argv);

}  // namespace kerf
