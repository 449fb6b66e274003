#include <iostream>

#include <sys/ioctl.h>
#include <unistd.h>

#include "client_sim/load/program.hpp"

int main(int argc, char** argv) {
  winsize window{};
  const bool is_terminal = ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0;
  const int columns = !is_terminal ? 0 : window.ws_col > 0 ? window.ws_col : 80;
  return kerf::sim::run_program({argv, static_cast<std::size_t>(argc)}, {std::cout, std::cerr, columns});
}
