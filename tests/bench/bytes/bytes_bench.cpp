// What a client is sent in each encoding, on simulated time and links. An argument gives the seconds of each
// row.
#include <cstdio>
#include <cstdlib>

#include "tests/host/support/world.hpp"

namespace kerf::test {
namespace {

constexpr int kBots = 8;

double kbps_to_a_client(const char* arena, Encoding encoding, Transport transport, double loss,
                        Duration length) {
  World world;
  const sim::LinkProfile link{.loss = loss, .latency = 50ms};
  for (int i = 0; i < kBots; ++i) {
    world.add_bot({.client = {.join = {.name = "bot", .arena = arena},
                              .choice = {.encoding = encoding},
                              .transport = transport}},
                  link, link);
  }
  world.run_for(25s);  // A pile takes that long to fill.
  const auto sent = [&] { return world.datagram_bytes_sent + world.stats().frame_bytes_sent.get(); };
  const std::uint64_t before = sent();
  world.run_for(length);
  return static_cast<double>(sent() - before) * 8 / 1000 / kBots /
         std::chrono::duration<double>(length).count();
}

}  // namespace
}  // namespace kerf::test

int main(int argc, char** argv) {
  using namespace kerf;
  const std::chrono::seconds length{argc > 1 ? std::strtol(argv[1], nullptr, 10) : 60};
  std::puts(
      "kbit/s to a client at a round trip of 100 ms\narena   encoding     UDP  with 3% loss  WebSocket");
  for (const char* arena : {"frenzy", "pile", "quarry"}) {
    for (const auto& [encoding, name] :
         {std::pair{Encoding::kDense, "dense"}, {Encoding::kPacked, "packed"}}) {
      const auto kbps = [&, chosen = encoding](Transport transport, double loss) {
        return test::kbps_to_a_client(arena, chosen, transport, loss, length);
      };
      std::printf("%-7s %-8s %7.1f %13.1f %10.1f\n", arena, name, kbps(Transport::kUdp, 0),
                  kbps(Transport::kUdp, 0.03), kbps(Transport::kWebSocket, 0));
    }
  }
}
