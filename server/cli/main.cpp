#include "server/cli/program.hpp"

int main(int argc, char** argv) { return kerf::run_program(argc, argv); }
