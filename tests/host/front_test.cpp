// What stands between a request and its room: the gate, and the way that its token names.
#include <gtest/gtest.h>

#include "server/host/front/opening_gate.hpp"
#include "server/host/front/reachability.hpp"

namespace kerf::test {
namespace {

using namespace host;
using namespace std::chrono_literals;

Address game_port_on(const char* ip) { return *Address::parse_ip(ip, 7777); }

bool warns(const ServerAddresses& server) {
  const std::optional<LogLine> warning = address_warning(server);
  return warning && warning->level == LogLevel::kWarning;
}

TEST(OpeningGate, RunsARequestWhenItOpensOrTheWaitIsOver) {
  const Instant start{1h};
  OpeningGate gate;
  std::string runs;
  const auto request = [&](Instant) { runs += gate.is_open() ? 'o' : 's'; };
  gate.pass(request, start);
  gate.set_open(false, start);
  gate.pass(request, start);
  gate.pass(request, start + 1s);
  gate.set_open(false, start + OpeningGate::kMaxWait - 1ms);
  EXPECT_EQ(runs, "o");
  gate.set_open(false, start + OpeningGate::kMaxWait);
  gate.set_open(true, start + OpeningGate::kMaxWait);
  EXPECT_EQ(runs, "oso");
  EXPECT_FALSE(gate.has_waiting());
}

TEST(OpeningGate, KeepsOnlySoManyWaiting) {
  OpeningGate gate;
  gate.set_open(false, {});
  int runs = 0;
  for (std::size_t i = 0; i <= OpeningGate::kMaxWaiting; ++i) gate.pass([&](Instant) { ++runs; }, {});
  EXPECT_EQ(runs, 1);
}

TEST(Reach, IsDoubtedAtTheStartForEachAddressThatOutsidersCannotDial) {
  for (const char* ip : {"127.0.0.1", "::1", "10.0.0.5", "172.17.0.2", "192.168.1.9", "169.254.3.3",
                         "100.64.0.1", "fd00::1", "fe80::1"}) {
    EXPECT_TRUE(warns({game_port_on("0.0.0.0"), game_port_on(ip)})) << ip;
    EXPECT_TRUE(warns({game_port_on("::"), {}, {game_port_on("127.0.0.1"), game_port_on(ip)}})) << ip;
  }
  EXPECT_TRUE(warns({game_port_on("10.0.0.5")}));
  EXPECT_TRUE(warns({game_port_on("127.0.0.1"), game_port_on("203.0.113.7")}));
  EXPECT_TRUE(warns({game_port_on("0.0.0.0"), {}, {game_port_on("10.0.0.5"), game_port_on("2001:db8::7")}}));
  EXPECT_TRUE(warns({game_port_on("0.0.0.0"), {}, {game_port_on("203.0.113.7")}, false}));

  EXPECT_FALSE(address_warning({game_port_on("0.0.0.0"), game_port_on("203.0.113.7")}));
  EXPECT_FALSE(address_warning(
      {game_port_on("0.0.0.0"), {}, {game_port_on("10.0.0.5"), game_port_on("203.0.113.7")}}));
  EXPECT_EQ(address_warning({game_port_on("127.0.0.1")}).value().level, LogLevel::kInfo);
}

TEST(Reach, IsDoubtedNowAndThenWhenAPlayerIsFurtherOutThanItsToken) {
  ReachabilityMonitor watch;
  const auto warnings_after = [&](const char* named, const char* client, Duration at) {
    watch.note_token(game_port_on(named), game_port_on(client), Instant{1h} + at);
    return watch.take_warnings(0, true, Instant{1h} + at).size();
  };
  EXPECT_EQ(warnings_after("10.0.0.5", "10.0.0.9", 0s), 0U);
  EXPECT_EQ(warnings_after("203.0.113.7", "198.51.100.1", 0s), 0U);
  EXPECT_EQ(warnings_after("10.0.0.5", "198.51.100.1", 0s), 1U);
  EXPECT_EQ(warnings_after("10.0.0.5", "198.51.100.2", ReachabilityMonitor::kRepeatPeriod - 1s), 0U);
  EXPECT_EQ(warnings_after("127.0.0.1", "10.0.0.9", ReachabilityMonitor::kRepeatPeriod), 1U);
}

TEST(Reach, IsDoubtedWhenTokensGoUnusedAndNoHandshakeHasEverCome) {
  const Instant start{1h};
  const Instant due = start + ReachabilityMonitor::kTimeToDial;
  ReachabilityMonitor watch;
  for (int i = 0; i < 20; ++i) watch.note_token(game_port_on("203.0.113.7"), {}, start);
  EXPECT_TRUE(watch.take_warnings(0, false, start).empty());
  EXPECT_TRUE(watch.take_warnings(0, false, due - 1ms).empty());
  EXPECT_TRUE(watch.take_warnings(18, false, due).empty());  // They play by WebSocket.
  EXPECT_TRUE(watch.take_warnings(0, true, due).empty());
  EXPECT_FALSE(watch.udp_is_silent());
  EXPECT_EQ(watch.take_warnings(17, false, due).size(), 1U);
  EXPECT_TRUE(watch.take_warnings(17, false, due + 1min).empty());
  EXPECT_TRUE(watch.udp_is_silent());
}

}  // namespace
}  // namespace kerf::test
