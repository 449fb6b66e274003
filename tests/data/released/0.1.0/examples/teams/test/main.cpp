// Tests the mode with no server. Any test framework will do; this needs none.
#include <array>
#include <iostream>

#include "../teams_mode.hpp"

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "usage: teams-test two_crates.toml\n";
    return 2;
  }
  int failures = 0;
  const auto expect = [&](bool holds, const char* what) {
    std::cout << (holds ? "ok: " : "FAILED: ") << what << '\n';
    failures += holds ? 0 : 1;
  };

  kerf::register_mode(teams::teams_mode());
  kerf::Playtest round{argv[1]};
  const kerf::PlayerId red = round.join();
  const kerf::PlayerId blue = round.join();
  expect(round.stroke(red, {{-4, 0}, {-4, 8}}).cuts == 0, "red cannot cut the red crate");
  expect(round.stroke(red, {{4, 0}, {4, 8}}).points == 1, "red scores on the blue one");

  round.restart();
  round.send(red, std::array<std::uint8_t, 1>{1});
  expect(round.stroke(blue, {{-4, 0}, {-4, 8}}).cuts == 0,
         "a charge outlives a crash, and raises the shield");
  round.run(kerf::ticks_in(1));
  expect(round.stroke(blue, {{-4, 0}, {-4, 8}}).cuts == 1, "the shield falls after a second");
  return failures == 0 ? 0 : 1;
}
