#include <kerf/server.hpp>

#include "teams_mode.hpp"

int main(int argc, char** argv) {
  kerf::register_mode(teams::teams_mode());
  return kerf::run_program(argc, argv);
}
