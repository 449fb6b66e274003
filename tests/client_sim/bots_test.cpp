#include <gmock/gmock.h>

#include "client_sim/bots/aim.hpp"
#include "client_sim/bots/linked_bot.hpp"
#include "server/geometry/cut.hpp"
#include "server/geometry/measure.hpp"
#include "tests/client_sim/scripted_server.hpp"

namespace kerf::sim {
namespace {

using namespace std::chrono_literals;

auto within(auto low, auto high) { return testing::AllOf(testing::Ge(low), testing::Le(high)); }

struct Arrival {
  int number = 0;
  Duration delay{};

  friend bool operator==(const Arrival&, const Arrival&) = default;
};

// 10,000 datagrams of 72 bytes, one every 10 ms.
std::vector<Arrival> arrivals_over(const LinkProfile& profile, std::uint64_t seed = 1) {
  Link link{profile, seed, {}};
  std::vector<Arrival> arrivals;
  for (int number = 0; number < 11'000; ++number) {
    const Instant now{number * 10ms};
    while (link.wake_at() <= now) {
      const Instant at = link.wake_at();
      const Bytes datagram = *link.receive(at);
      const int sent = datagram[0] * 256 + datagram[1];
      arrivals.push_back({sent, at - Instant{sent * 10ms}});
    }
    Bytes datagram{static_cast<std::uint8_t>(number / 256), static_cast<std::uint8_t>(number)};
    datagram.resize(72);
    if (number < 10'000) link.send(datagram, now);
  }
  return arrivals;
}

double mean_gap(const std::vector<Arrival>& arrivals) {
  int gaps = 0;
  for (std::size_t i = 1; i < arrivals.size(); ++i)
    gaps += arrivals[i].number > arrivals[i - 1].number + 1 ? 1 : 0;
  return static_cast<double>(10'000 - arrivals.size()) / gaps;
}

TEST(Link, LosesItsShareOneByOneOrInBursts) {
  const auto single = arrivals_over({.loss = 0.2});
  EXPECT_THAT(single.size(), within(7850, 8150));
  EXPECT_NEAR(mean_gap(single), 1.25, 0.1);
  const auto bursts = arrivals_over({.burst_loss = 0.2, .burst_length = 100ms});
  EXPECT_THAT(bursts.size(), within(7500, 8500));
  EXPECT_NEAR(mean_gap(bursts), 10, 2);
}

TEST(Link, DelaysWithinItsJitterAndRepeatsForASeed) {
  const LinkProfile profile{.latency = 100ms, .jitter = 30ms};
  const auto arrivals = arrivals_over(profile);
  const auto [quickest, slowest] = std::ranges::minmax(arrivals, {}, &Arrival::delay);
  EXPECT_EQ(arrivals.size(), 10'000);
  EXPECT_THAT(quickest.delay, within(70ms, 71ms));
  EXPECT_THAT(slowest.delay, within(129ms, 130ms));
  EXPECT_TRUE(arrivals == arrivals_over(profile));
  EXPECT_FALSE(arrivals == arrivals_over(profile, 2));
}

TEST(Link, ReordersAndDuplicatesOnlyWhenAsked) {
  EXPECT_TRUE(std::ranges::is_sorted(arrivals_over({.latency = 50ms}), {}, &Arrival::number));
  const auto reordered = arrivals_over({.reorder = 0.1});
  EXPECT_FALSE(std::ranges::is_sorted(reordered, {}, &Arrival::number));
  EXPECT_THAT(std::ranges::count(reordered, 50ms, &Arrival::delay), within(900, 1100));
  EXPECT_THAT(arrivals_over({.duplicate = 0.1}).size(), within(10'900, 11'100));
}

TEST(Link, CountsHeadersAgainstItsCapAndBoundsItsQueue) {
  EXPECT_EQ(arrivals_over({.kbps = 80}).size(), 10'000);
  const auto halved = arrivals_over({.kbps = 40, .queue = 200ms});
  EXPECT_THAT(halved.size(), within(5000, 5012));
  EXPECT_EQ(std::ranges::max(halved, {}, &Arrival::delay).delay, 220ms);
}

TEST(Link, PassesNothingInAnOutage) {
  EXPECT_EQ(arrivals_over({.outages = {{5s, 3s}}}).size(), 9700);
  EXPECT_EQ(arrivals_over({.outages = {{55s, 1s, 10s}}}).size(), 9500);
}

TEST(Histogram, IsWithinASixtyFourthAndMergesExactly) {
  Histogram whole;
  Histogram odd;
  Histogram even;
  for (int i = 1; i <= 1000; ++i) {
    whole.add(i * 1ms);
    (i % 2 == 0 ? even : odd).add(i * 1ms);
  }
  EXPECT_THAT(whole.quantile(0.5), within(500ms, 508ms));
  EXPECT_THAT(whole.quantile(0.99), within(990ms, 1006ms));
  EXPECT_THAT(whole.quantile(0), within(1000us, 1016us));
  EXPECT_EQ((odd += even).buckets(), whole.buckets());
  EXPECT_EQ(Histogram{}.quantile(0.5), 0ms);
}

Mirror showing(std::vector<Birth> fragments) {
  Mirror mirror;
  mirror.apply(Welcome{.scenery = std::make_shared<const Scenery>(Scenery{.view = {{-8, 0}, {8, 9}}})});
  mirror.apply(Reset{});
  mirror.apply(Changes{.born = std::move(fragments)});
  return mirror;
}

// Of 200 strokes.
int strokes_through(const Mirror& mirror, std::uint32_t id, double skill) {
  const MirrorFragment& fragment = *mirror.find(FragmentId{id});
  Random random{3};
  int count = 0;
  for (int i = 0; i < 200; ++i) {
    std::vector<Point> path = aim(mirror, {.skill = skill}, random);
    for (Point& point : path) point = *to_grid(fragment.placement_at({}).to_material(to_metres(point)));
    count += path.empty() || cut(*fragment.info.shape, path).pieces.empty() ? 0 : 1;
  }
  return count;
}

TEST(Aim, CutsMoreAndSparesBombsWithSkill) {
  EXPECT_EQ(strokes_through(showing({square(1, {3, 4}, 0.5)}), 1, 1), 200);
  EXPECT_THAT(strokes_through(showing({square(1, {3, 4}, 0.5)}), 1, 0), within(60, 120));
  Birth bomb = square(2, {4, 4}, 0.3);
  bomb.fragment.bomb = true;
  const Mirror mined = showing({square(1, {3, 4}, 0.5), bomb});
  EXPECT_EQ(strokes_through(mined, 2, 1), 0);
  EXPECT_GT(strokes_through(mined, 2, 0), 0);
}

TEST(Aim, BitesIntoASlabAndIgnoresWhatCannotBeCutOrSeen) {
  Birth slab = square(1, {0, 5}, 3);
  slab.fragment.anchored = true;
  EXPECT_GT(strokes_through(showing({slab}), 1, 0.7), 180);
  slab.fragment.uncuttable = true;
  Random random{1};
  EXPECT_TRUE(aim(showing({slab, square(2, {0, -3}, 1)}), {}, random).empty());
}

struct BotTest : testing::Test {
  void start(const LinkProfile& link = {}) {
    bot.emplace(BotSetup{.client = {.random = netcode::seeded_random(4)}, .seed = 5}, LinkSetup{link, link},
                server, tally, server.now);
  }
  void run(Duration time) { server.run(*bot, time); }
  void finish() {
    bot->bot().stop(server.now, 12s);
    run(15s);
    ASSERT_TRUE(bot->done());
    EXPECT_FALSE(server.socket_open);
    EXPECT_EQ(tally.strokes_sent, tally.strokes_answered + tally.strokes_lost + tally.strokes_unanswered);
  }
  [[nodiscard]] const ClientCounts& counts() const { return bot->bot().client().counts(); }

  ScriptedServer server;
  Tally tally;
  std::optional<LinkedBot> bot;
};

TEST_F(BotTest, SwipesTwiceASecondAndTimesEachFromItsEnd) {
  server.scenery.swipes = true;
  start({.latency = 50ms});
  run(30s);
  finish();
  EXPECT_THAT(tally.strokes_sent, within(54, 64));
  EXPECT_EQ(tally.cuts, tally.strokes_sent);
  EXPECT_EQ(std::ranges::count(server.strokes, true, &Stroke::lifts), tally.strokes_sent);
  EXPECT_THAT(server.strokes.size(), within(3 * tally.strokes_sent, 5 * tally.strokes_sent));
  EXPECT_THAT(tally.stroke_time.quantile(1), within(100ms, 120ms));
  EXPECT_TRUE(server.left && server.disconnected);
  EXPECT_FALSE(bot->bot().failure());
}

TEST_F(BotTest, RidesOutABadLinkAndAShortOutageOnOneConnection) {
  start({.outages = {{5s, 3s}}, .loss = 0.2, .duplicate = 0.1, .latency = 100ms, .jitter = 30ms});
  run(20s);
  finish();
  EXPECT_EQ(counts().connections, 1);
  EXPECT_EQ(tally.strokes_answered, server.strokes.size());
  EXPECT_EQ(tally.strokes_answered, tally.strokes_sent);
  EXPECT_GT(tally.stroke_time.quantile(1), 2500ms);
}

TEST_F(BotTest, RejoinsAfterALongOutageWhichAlsoFailsItsJoins) {
  start({.outages = {{2s, 20s}}});
  run(25s);
  finish();
  EXPECT_EQ(counts().connections, 2);
  EXPECT_EQ(server.joins.size(), 2);
  EXPECT_THAT(tally.strokes_lost, within(7, 13));
  EXPECT_EQ(tally.strokes_unanswered, 0);
  EXPECT_FALSE(bot->bot().failure());
}

TEST_F(BotTest, FailsIfItsServerIsStillGoneAtTheEnd) {
  start();
  run(2s);
  server.up = false;
  run(2s);
  finish();
  EXPECT_EQ(bot->bot().failure()->code, "unreachable");
  EXPECT_EQ(tally.strokes_unanswered, 0);
}

struct FrozenServerTest : BotTest, testing::WithParamInterface<int> {};
INSTANTIATE_TEST_SUITE_P(Seconds, FrozenServerTest, testing::Values(3, 8, 12));

TEST_P(FrozenServerTest, CostsEveryStrokeThatWasDueItsWaitAndCountsAsTimeWithoutService) {
  const Duration freeze = GetParam() * 1s;
  start();
  run(4s);
  server.frozen = true;
  run(freeze);
  server.frozen = false;
  run(16s - freeze);
  finish();
  EXPECT_EQ(counts().connections, freeze > 5s ? 2 : 1);
  EXPECT_EQ(tally.stroke_time.count(), tally.strokes_sent + tally.strokes_unsent);
  EXPECT_THAT(tally.stroke_time.count(), within(37, 43)) << "two a second, frozen or not";
  EXPECT_THAT(tally.stroke_time.quantile(1), within(freeze - 700ms, freeze + 1300ms));
  // The strokes of the freeze's first half waited for more than its second half.
  EXPECT_GT(tally.stroke_time.quantile(1 - (GetParam() - 1) / 43.0), freeze / 2 - 700ms);
  EXPECT_LT(tally.lateness.quantile(1), 50ms) << "none of it is the tool's fault";
  EXPECT_EQ(tally.outages.count(), 1);
  EXPECT_THAT(tally.time_without_service, within(freeze, freeze + 1100ms));
  EXPECT_THAT(tally.time_in_room, within(19500ms, 20500ms));
}

TEST_F(BotTest, CountsAFreezeThatLastsPastTheEndButNoStrokeDueAfterTheStop) {
  start();
  run(2s);
  server.frozen = true;
  run(8s);
  finish();
  EXPECT_THAT(tally.strokes_lost + tally.strokes_unsent, within(14, 18));
  EXPECT_THAT(tally.stroke_time.quantile(1), within(19s, 20500ms));
  EXPECT_THAT(tally.time_without_service, within(20s, 20100ms));
}

TEST_F(BotTest, ShowsAFreezeWhileItLasts) {
  start();
  run(2s);
  Histogram overdue;
  bot->bot().add_overdue_strokes(overdue);
  EXPECT_EQ(overdue.count(), 0);
  EXPECT_FALSE(bot->bot().hears_nothing());
  server.frozen = true;
  run(3s);
  bot->bot().add_overdue_strokes(overdue);
  EXPECT_THAT(overdue.count(), within(3, 5));
  EXPECT_TRUE(bot->bot().hears_nothing());
}

TEST_F(BotTest, CountsEvenAQuickRejoinAsTimeWithoutService) {
  start();
  run(2s);
  EXPECT_EQ(tally.outages.count(), 0);
  server.say_goodbye(GoodbyeReason::kRestarting);
  run(2s);
  EXPECT_THAT(tally.time_without_service, within(100ms, 400ms));
}

TEST_F(BotTest, NoticesAMissingResultAndADoubledOne) {
  server.results_for = [](const Stroke& stroke) { return stroke.id == 2 ? 0 : stroke.id == 3 ? 2 : 1; };
  start();
  run(4s);
  finish();
  EXPECT_EQ(tally.strokes_unanswered, 1);
  EXPECT_EQ(counts().stray_results, 1);
  EXPECT_GT(tally.stroke_time.quantile(1), 12s) << "it counts until the bot gives up";
}

TEST_F(BotTest, DoesNotLetARejoinHideAMissingResult) {
  server.results_for = [](const Stroke& stroke) { return stroke.id == 2 ? 0 : 1; };
  start();
  run(4s);
  server.say_goodbye(GoodbyeReason::kRestarting);
  run(2s);
  EXPECT_EQ(tally.strokes_unanswered, 1);
}

TEST_F(BotTest, DoesNotBlameTheServerForItsOwnStallAtTheEnd) {
  start({.latency = 100ms});
  run(2s);
  const std::uint64_t sent = tally.strokes_sent;
  while (tally.strokes_sent == sent) run(10ms);  // The server has not yet heard of this one.
  bot->bot().stop(server.now, 3s);
  server.now += 3s;
  run(10ms);
  EXPECT_EQ(bot->bot().client().state(), ClientState::kConnected);  // Leaving would forfeit the result.
  run(5s);
  ASSERT_TRUE(bot->done());
  EXPECT_EQ(tally.strokes_answered, tally.strokes_sent);
  EXPECT_FALSE(bot->bot().failure());
}

TEST_F(BotTest, CountsItsOwnStallInTheStrokesTime) {
  start();
  run(2s);
  server.now += 3s;
  run(4s);
  finish();
  EXPECT_GT(tally.stroke_time.quantile(1), 2s);
  EXPECT_GT(tally.lateness.quantile(1), 2s);
  EXPECT_EQ(tally.outages.count(), 0) << "the server was there all along";
  EXPECT_THAT(tally.strokes_sent, within(15, 20)) << "those that fell due in the stall are made up";
}

}  // namespace
}  // namespace kerf::sim
