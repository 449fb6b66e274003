// How many rooms two threads carry, against one. Each thread has a shard with its own bots in the same
// process, on simulated time, so no core is needed for a load tool.
#include <iomanip>
#include <iostream>
#include <latch>
#include <thread>

#include "kerf/tests/host/support/world.hpp"

namespace kerf::test {
namespace {

// Seconds of one room's play for each second that passes.
double rooms_carried(const char* arena, int rooms_each, int threads) {
  constexpr auto kWarmUp = 15s;
  constexpr auto kPlay = 30s;
  std::latch warm{threads + 1};
  std::vector<std::jthread> workers;
  workers.reserve(threads);
  for (int thread = 0; thread < threads; ++thread) {
    workers.emplace_back([&] {
      World world;
      for (int bot = 0; bot < rooms_each * 8; ++bot) world.add_bot({.arena = arena});
      world.run_for(kWarmUp);
      warm.arrive_and_wait();
      world.run_for(kPlay);
    });
  }
  warm.arrive_and_wait();
  const Instant start = std::chrono::steady_clock::now();
  workers.clear();
  return threads * rooms_each *
         (std::chrono::duration<double>{kPlay} / (std::chrono::steady_clock::now() - start));
}

}  // namespace
}  // namespace kerf::test

int main() {
  kerf::warm_up_matches();
  std::cout << "Rooms carried, with their bots\n" << std::fixed;
  for (const auto& [arena, rooms] : {std::pair{"frenzy", 6}, std::pair{"pile", 1}}) {
    const double one = kerf::test::rooms_carried(arena, rooms, 1);
    const double two = kerf::test::rooms_carried(arena, rooms, 2);
    std::cout << std::setprecision(0) << "  " << arena << ": " << one << " on one thread, " << two
              << " on two: " << std::setprecision(2) << two / one << " times\n";
  }
}
