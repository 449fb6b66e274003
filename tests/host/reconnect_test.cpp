// Staying connected through changes of address, outages, stalls, crashes and networks that block UDP.
#include <gmock/gmock.h>

#include "tests/host/expectations.hpp"

namespace kerf::test {
namespace {

using testing::HasSubstr;

SimBot& add_player(World& world, Transport transport, sim::LinkProfile link, const char* arena = "frenzy",
                   double strokes_per_second = 2) {
  link.latency = std::max<Duration>(link.latency, 10ms);
  return world.add_bot(
      {.client = {.join = {"bot", arena}, .transport = transport}, .strokes_per_second = strokes_per_second},
      link, link);
}

/// Whether all of them can cut on their connection of this number by then.
bool play_within(World& world, const std::vector<SimBot*>& bots, std::uint64_t connection, Duration limit) {
  const auto plays = [connection](SimBot* bot) {
    return bot->client().counts().connections == connection && bot->client().can_cut();
  };
  return world.run_until([&] { return std::ranges::all_of(bots, plays); }, limit);
}

class Reconnecting : public testing::TestWithParam<Transport> {};

TEST_P(Reconnecting, PlaysOnWithinASecondAndAHalfOfANewAddressAndKeepsThePicture) {
  World world;
  std::vector<SimBot*> bots;
  while (bots.size() < 8)
    bots.push_back(&add_player(world, GetParam(), {.latency = 50ms, .address_changes = {{5s}}}, "sandbox"));
  world.run_for(5s);
  const PlayerId player = bots[0]->player();
  for (const Instant end = world.now() + 1500ms; world.now() < end;) {
    world.run_for(5ms);
    for (SimBot* bot : bots) {
      ASSERT_FALSE(bot->mirror().fragments().empty());
      ASSERT_TRUE(bot->mirror().round().phase == Phase::kPlay && bot->mirror().roster().players.size() == 8);
    }
  }
  EXPECT_TRUE(play_within(world, bots, 2, 0s));
  EXPECT_EQ(bots[0]->player(), player);
}

TEST_P(Reconnecting, IsBackSoonAfterAHandoverThatSwallowsItsRequest) {
  for (const Duration gap : {600ms, 900ms, 1500ms}) {
    World world;
    SimBot& bot =
        add_player(world, GetParam(),
                   {.outages = {{2s, gap}}, .latency = 50ms, .address_changes = {{2s + gap}}}, "idle");
    world.run_for(2s + gap);
    EXPECT_TRUE(play_within(world, {&bot}, 2, gap < 1s ? 2s : 2500ms)) << gap.count();
  }
}

TEST_P(Reconnecting, NeverHasAStrokeAppliedTwice) {
  World world;
  SimBot& bot =
      add_player(world, GetParam(), {.latency = 50ms, .address_changes = {{4s, 2130ms}}}, "sandbox", 0);
  auto& witness = world.add<RawClient>(world.join({"witness", "sandbox"}));
  await_play(world, bot);
  std::map<std::int32_t, int> applied;
  int sent = 0;
  for (int i = 0; i < 100; ++i) {
    sent +=
        bot.client().stroke(std::array{at_metres(i, 0), at_metres(i, -1)}, world.now()) == GestureId::kNone
            ? 0
            : 1;
    world.run_for(110ms);
    witness.session.advance(world.now());
    for (const Changes& changes : witness.mirror().effects()) {
      for (const Slash& slash : changes.slashes) ++applied[slash.points.front().x];
    }
  }
  EXPECT_GE(bot.client().counts().connections, 5U);
  EXPECT_EQ(sent, 100);
  EXPECT_GT(applied.size(), 40U);
  EXPECT_THAT(applied, testing::Each(testing::Pair(testing::_, 1)));
}

TEST_P(Reconnecting, LosesNoStrokeToAShortOutage) {
  World world;
  std::vector<SimBot*> bots;
  for (const Duration length : {300ms, 500ms, 600ms, 750ms, 1000ms, 1400ms, 2000ms, 3500ms}) {
    bots.push_back(&add_player(world, GetParam(), {.outages = {{4s, length}}}));
    bots.push_back(&add_player(world, GetParam(), {.outages = {{4s, length}}, .latency = 100ms}));
  }
  world.run_for(9s);
  expect_clean_finish(world, bots);
}

TEST_P(Reconnecting, IsBackWithinASecondAndAHalfOfARestart) {
  for (const Duration down_for : {100ms, 2000ms, 8000ms}) {
    World world;
    std::vector<SimBot*> bots;
    while (bots.size() < 8) bots.push_back(&add_player(world, GetParam(), {.latency = 50ms}));
    world.run_for(6s);
    world.crash();
    world.run_for(down_for);
    world.start_server();
    EXPECT_TRUE(play_within(world, bots, 2, 1500ms)) << down_for.count();
  }
}

TEST_P(Reconnecting, LetsAClassroomBehindOneAddressMoveTogether) {
  World world{{.time_step = 2ms}};
  std::vector<SimBot*> bots;
  while (bots.size() < 40) {
    bots.push_back(
        &add_player(world, GetParam(), {.outages = {{3s, 700ms}}, .address_changes = {{5s}}}, "idle", 0));
    bots.back()->host = *Address::parse("198.51.100.7:1");
  }
  world.run_for(5s);
  EXPECT_TRUE(play_within(world, bots, 2, 1500ms));
}

INSTANTIATE_TEST_SUITE_P(Transports, Reconnecting, testing::Values(Transport::kUdp, Transport::kWebSocket),
                         [](const auto& each) { return std::string{name_of(each.param)}; });

TEST(Reconnect, AsksAStalledServerOnceForEachOf800PlayersAndMakesNoConnection) {
  World world{{.shards = 2, .time_step = 10ms}};
  std::vector<SimBot*> bots;
  while (bots.size() < 800) {
    const Transport transport = bots.size() % 4 == 0 ? Transport::kWebSocket : Transport::kAuto;
    bots.push_back(&add_player(world, transport, {.latency = 10ms * (1 + bots.size() % 3)}, "idle", 0));
  }
  ASSERT_TRUE(play_within(world, bots, 1, 3s));
  const Instant last_dialled = world.now();
  world.joins = 0;
  world.stall_server(1s);
  world.run_for(2s);
  EXPECT_THAT(world.joins, testing::AllOf(testing::Gt(700), testing::Le(800)));
  for (SimBot* bot : bots) {
    ASSERT_LE(bot->dialled_at(), last_dialled);
    ASSERT_TRUE(bot->client().can_cut() && world.now() - bot->client().heard_at() < 150ms);
  }
}

TEST(Reconnect, NoticesThatItHearsTheServerButIsNotHeard) {
  World world;
  SimBot& bot = add_player(world, Transport::kUdp, {});
  await_play(world, bot);
  bot.mute_sockets();
  EXPECT_TRUE(play_within(world, {&bot}, 2, 1500ms));
}

TEST(Reconnect, StillEndsWhenAnotherDeviceTakesTheSeat) {
  World world;
  SimBot& bot = add_player(world, Transport::kUdp, {.address_changes = {{3s}}});
  ASSERT_TRUE(play_within(world, {&bot}, 2, 5s));
  auto& other = world.add<RawClient>(world.join({.seat = bot.client().ticket().seat}));
  world.run_for(3s);
  EXPECT_EQ(bot.reason(), "replaced");
  EXPECT_FALSE(other.goodbye());
}

TEST(Reconnect, FallsBackToTheWebSocketWithinTwoSecondsAndSaysWhy) {
  const sim::LinkProfile open{.latency = 50ms};
  const sim::LinkProfile blocked{.latency = 50ms, .blocks_udp = true};
  for (const auto& [up, down] : {std::pair{blocked, open}, std::pair{open, blocked}}) {
    World world;
    SimBot& bot =
        world.add_bot({.client = {.join = {"bot", "frenzy"}, .transport = Transport::kAuto}}, up, down);
    ASSERT_TRUE(world.run_until([&] { return bot.client().state() == ClientState::kConnected; }, 2s));
    EXPECT_EQ(bot.client().transport(), Transport::kWebSocket);
    EXPECT_THAT(bot.client().fallback_reason(), HasSubstr("no UDP answer from 127.0.0.1:7777"));
    world.run_for(5s);
    EXPECT_EQ(bot.mirror().roster().players.size(), 1U);
    expect_clean_finish(world, {&bot});
  }
}

TEST(Reconnect, StaysOnUdpAtARoundTripOf600Milliseconds) {
  World world;
  SimBot& bot = add_player(world, Transport::kAuto, {.latency = 300ms}, "idle");
  ASSERT_TRUE(play_within(world, {&bot}, 1, 5s));
  EXPECT_EQ(bot.client().transport(), Transport::kUdp);
}

TEST(Reconnect, KeepsATokenWithNoSeatOnUdpThroughAnOutage) {
  World world;
  JoinTicket ticket = ticket_of(world.join({"Ada", "idle"}));
  ticket.seat.clear();
  SimBot& bot = world.add_bot({.client = {.ticket = ticket, .transport = Transport::kAuto}}, {},
                              {.outages = {{0s, 2s}}});
  EXPECT_TRUE(play_within(world, {&bot}, 1, 3s));
}

TEST(Reconnect, PlaysByUdpWherePacketsOver1200BytesAreDropped) {
  World world;
  // That leaves room for IPv6's header, which is 20 bytes longer.
  SimBot& bot = add_player(world, Transport::kAuto, {.max_datagram = 1180}, "crowd");
  world.run_for(8s);
  EXPECT_EQ(bot.client().transport(), Transport::kUdp);
  EXPECT_EQ(bot.client().fallback_reason(), "");
  expect_clean_finish(world, {&bot});
}

TEST(Reconnect, FallsBackWhereOnlyTheHandshakeIsSmallEnough) {
  // A full dense packet is hardly larger than the handshake's.
  for (const auto& [encoding, most] : {std::pair{Encoding::kPacked, 1120U}, {Encoding::kDense, 1114U}}) {
    World world;
    const sim::LinkProfile link{.latency = 10ms, .max_datagram = most};
    SimBot& bot = world.add_bot({.client = {.join = {"bot", "frenzy"},
                                            .choice = {.encoding = encoding},
                                            .transport = Transport::kAuto}},
                                link, link);
    ASSERT_TRUE(play_within(world, {&bot}, 1, 5s));
    EXPECT_THAT(bot.client().fallback_reason(), HasSubstr("large datagrams"));
    world.add<RawClient>(world.join({.seat = bot.client().ticket().seat}));
    world.run_for(2s);
    EXPECT_EQ(bot.reason(), "replaced") << "the token that UDP spent explains nothing";
  }
}

}  // namespace
}  // namespace kerf::test
