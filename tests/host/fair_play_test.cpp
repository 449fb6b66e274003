// Cheating does not pay: claiming an old view, holding back acks, and scribbling over the whole arena.
#include <deque>
#include <iostream>
#include <set>

#include "server/game/simulation/rng.hpp"
#include "server/replay/inspect.hpp"
#include "server/storage/replay_file.hpp"
#include "tests/arenas/arena_folder.hpp"
#include "tests/host/expectations.hpp"

namespace kerf::test {
namespace {

// Each metre that is cut off the end of the beam falls into the bin, for 100 points.
constexpr std::string_view kRaceArena = R"(
mode = "quarry"
size = [50, 10]
countdown_seconds = 0
rules = { refill_share = 0 }
shape = [{ name = "beam", box = [42, 1] }]
place = [{ shape = "beam", at = [0, 3], anchors = [[-20.5, 0]] }]
zone = [{ name = "bin", box = [50, 1], at = [0, 0.5] }]
)";
constexpr int kRaces = 40;

// A box passes a point in 20 ms, so a stroke that is rewound to any other moment misses.
constexpr std::string_view kBulletArena = R"(
size = [100, 10]
sides = []
gravity = [0, 0]
countdown_seconds = 0
shape = [{ name = "bullet", box = [0.3, 0.3] }]
spawner = [{ shapes = ["bullet"], rate = 8, x = -45, y = [1, 9], velocity_x = 15 }]
)";

const ArenaCatalog& fair_play_arenas() {
  static const ArenaCatalog kArenas = [] {
    const ArenaFolder folder;
    folder.write("race.toml", kRaceArena);
    folder.write("bullets.toml", kBulletArena);
    return ArenaCatalog{folder.path()};
  }();
  return kArenas;
}

std::vector<Point> race_stroke(int race) { return {at_metres(20 - race, 2), at_metres(20 - race, 4)}; }

void send_with_claim(RawClient& client, std::vector<Point> points, Tick ticks_back, Instant now) {
  client.session.advance(now);
  const Moment moment{client.mirror().moment().value - Moment::of(ticks_back).value};
  client.session.send(Stroke{1, client.mirror().epoch(), moment, std::move(points)});
}

void expect_even_shares(std::span<const Score> scores) {
  ASSERT_EQ(scores.size(), 2U);
  EXPECT_EQ(scores[0].points + scores[1].points, kRaces * 100);
  EXPECT_NEAR(scores[0].points, kRaces * 50, 900);  // Three standard deviations of a fair coin.
}

TEST(FairPlay, ClaimingAnOldViewWinsNoMoreRaces) {
  World world{{.arenas = &fair_play_arenas()}};
  auto& honest = world.add<RawClient>(world.join({"honest", "race"}));
  auto& cheat = world.add<RawClient>(world.join({"cheat", "race"}));
  ASSERT_TRUE(honest.await(Phase::kPlay));
  world.run_for(1s);
  for (int race = 0; race < kRaces; ++race) {
    send_with_claim(honest, race_stroke(race), 0, world.now());
    send_with_claim(cheat, race_stroke(race), kMaxRewindTicks, world.now());
    world.run_for(150ms);
  }
  world.run_for(2s);
  expect_even_shares(honest.mirror().scores());
}

/// Each player has a delay on the way up and one on the way down, and all send each stroke at the same time.
std::vector<Score> race_with_delays(const std::vector<std::pair<Duration, Duration>>& delays) {
  World world{{.arenas = &fair_play_arenas()}};
  std::vector<SimBot*> bots;
  bots.reserve(delays.size());
  for (const auto& [up, down] : delays) {
    bots.push_back(&world.add_bot({.client = {.join = {"bot", "race"}}, .strokes_per_second = 0},
                                  {.latency = up}, {.latency = down}));
  }
  await_play(world, *bots.back());
  world.run_for(1s);
  for (int race = 0; race < kRaces; ++race) {
    for (SimBot* bot : bots) {
      bot->client().advance(world.now());
      bot->client().stroke(race_stroke(race), world.now());
    }
    world.run_for(183ms);
  }
  world.run_for(2s);
  const std::span<const Score> scores = bots.front()->mirror().scores();
  return {scores.begin(), scores.end()};
}

TEST(FairPlay, NearAndFarPlayersShareTheStrokesThatTheySendTogether) {
  expect_even_shares(race_with_delays({{10ms, 10ms}, {100ms, 100ms}}));
}

TEST(FairPlay, ARoundTripThatOnlySeemsLongWinsNoMoreRaces) {
  expect_even_shares(race_with_delays({{10ms, 10ms}, {10ms, 50ms}}));
  expect_even_shares(race_with_delays({{10ms, 10ms}, {10ms, 210ms}}));
}

TEST(FairPlay, ThreePlayersShareTheRaces) {
  const std::vector<Score> scores = race_with_delays({{10ms, 10ms}, {10ms, 10ms}, {100ms, 100ms}});
  ASSERT_EQ(scores.size(), 3U);
  for (const Score& score : scores) EXPECT_NEAR(score.points, kRaces * 100.0 / 3, 900);
}

TEST(FairPlay, AStrokeIsHeldWithinBoundsAndNotAmongEquals) {
  const RandomSource random = netcode::seeded_random(1);
  RaceLottery lottery;
  std::set<Duration> holds;
  for (Instant now{1h}; now < Instant{1h + 40s}; now += 1s) {
    EXPECT_EQ(lottery.hold(20ms, std::array<Duration, 2>{20ms, 27ms}, now, random), 0ms);
    holds.insert(lottery.hold(20ms, std::array<Duration, 3>{2ms, 20ms, 2s}, now, random));
  }
  EXPECT_EQ(holds, (std::set<Duration>{0ms, 20ms, 140ms}));
}

TEST(FairPlay, AShorterHoldDoesNotLetAStrokeOvertakeItsPlayersEarlierOne) {
  InputQueue queue{{}};
  const Instant start{1h};
  queue.submit(PlayerId{1}, {.id = 1}, {.hold = 90ms}, start);
  queue.submit(PlayerId{1}, {.id = 2}, {}, start + 1ms);
  queue.submit(PlayerId{2}, {.id = 1}, {}, start + 2ms);
  std::vector<StrokeInput> strokes;
  queue.release(start + 89ms, strokes);
  ASSERT_EQ(strokes.size(), 1U);
  EXPECT_EQ(strokes[0].player, PlayerId{2});
  queue.release(start + 90ms, strokes);
  ASSERT_EQ(strokes.size(), 3U);
  EXPECT_LT(strokes[1].ticket, strokes[2].ticket);
}

TEST(FairPlay, HonestPlayersCutWhatTheySee) {
  for (const sim::LinkProfile& link : {sim::LinkProfile{.latency = 10ms},
                                       {.loss = 0.05, .latency = 10ms, .jitter = 8ms},
                                       {.latency = 100ms, .jitter = 25ms}}) {
    World world{{.arenas = &fair_play_arenas()}};
    SimBot& bot = world.add_bot({.arena = "bullets"}, link, 0);
    await_play(world, bot);
    world.run_for(2s);
    constexpr std::uint64_t kStrokes = 40;
    for (std::uint64_t i = 0; i < kStrokes; ++i) {
      bot.client().advance(world.now());
      // One that has flown for a second, so that its poses have arrived.
      const Mirror& mirror = bot.mirror();
      const auto target =
          std::find_if(mirror.fragments().rbegin(), mirror.fragments().rend(), [&](const auto* seen) {
            return seen->info.parent == FragmentId::kNone && seen->track.at(mirror.moment()).position.x > -30;
          });
      ASSERT_NE(target, mirror.fragments().rend());
      const Vec2 at = (*target)->track.at(mirror.moment()).position;
      bot.client().stroke(std::vector{at_metres(at.x, at.y - 0.3), at_metres(at.x, at.y + 0.3)}, world.now());
      world.run_for(203ms);
    }
    world.run_for(1s);
    EXPECT_EQ(world.room(bot.room())->match().cuts(), kStrokes)
        << link.latency / 1ms << " ms, loss " << link.loss;
  }
}

/// The furthest that a stroke was rewound, by the replay, when a client with no delay claims a view that is
/// 400 ms old. After a second of honest play, it holds back all that it sends for `held`.
Duration rewind_of_a_false_claim(Duration held) {
  World world{{.arenas = &fair_play_arenas()}};
  auto& cheat = world.add<RawClient>(world.join({"cheat", "race"}));
  EXPECT_TRUE(cheat.await(Phase::kPlay));
  world.run_for(1s);
  cheat.mute = true;
  std::deque<std::pair<Instant, Bytes>> payloads;
  for (int step = 1; step <= 900; ++step) {
    if (step % 100 == 0) send_with_claim(cheat, race_stroke(0), kMaxRewindTicks, world.now());
    while (const std::optional<ByteView> payload = cheat.session.poll(world.now())) {
      payloads.emplace_back(world.now() + held, Bytes{payload->begin(), payload->end()});
    }
    for (; !payloads.empty() && payloads.front().first <= world.now(); payloads.pop_front()) {
      cheat.send_payload(payloads.front().second);
    }
    world.run_for(5ms);
  }
  world.stop_server();

  std::int64_t rewind = 0;
  list_events(open_replay(world.disk(), replay_path(cheat.mirror().match())), [&](const ReplayEvent& event) {
    if (event.kind == EventKind::kStroke) rewind = std::max(rewind, event.rewind);
  });
  return rewind * kTickPeriod / Moment::kPerTick;
}

TEST(FairPlay, AClaimIsBoundedByTheConnectionsDelay) {
  const Duration rewind = rewind_of_a_false_claim(0ms);
  EXPECT_GT(rewind, 230ms);
  EXPECT_LT(rewind, 255ms);
}

TEST(FairPlay, HoldingBackAcksGainsOnlyTheAllowanceForJitter) {
  const Duration rewind = rewind_of_a_false_claim(300ms);
  EXPECT_GT(rewind, 280ms);
  EXPECT_LT(rewind, 300ms);
}

/// A blind stroke of straight legs, each about `leg` long, which goes to and fro across the arena.
struct Scribble {
  int legs = 0;
  double leg = 0;
  Duration period = 1s;
  bool upright = false;
  bool as_swipe = false;
};

std::vector<Point> path_of(const Scribble& scribble, const Extent& view, Rng& rng) {
  const double middle = view.high.y - rng.within({2, 5});
  const double spread = scribble.upright ? 14 : std::min(6.0, scribble.leg * 0.4);
  const double shift = rng.within({-1, 1});
  std::vector<Point> path;
  for (int i = 0; i <= scribble.legs; ++i) {
    const double along = (i % 2 - 0.5) * scribble.leg;
    const double across = (1.0 * i / scribble.legs - 0.5) * spread;
    path.push_back(scribble.upright ? at_metres(across + shift, view.high.y - 3.5 + along)
                                    : at_metres(along + shift, middle + across));
  }
  return path;
}

void draw(World& world, ClientCore& client, const std::vector<Point>& path, const Scribble& scribble) {
  const Instant end = world.now() + scribble.period;
  client.advance(world.now());
  if (scribble.as_swipe) {
    for (const Point point : path) {
      client.swipe_to(point, world.now());
      world.run_for(std::min<Duration>(80ms, scribble.period / std::ssize(path)));
      client.advance(world.now());
    }
    client.lift();
  } else {
    client.stroke(path, world.now());
  }
  world.run_for(end - world.now());
}

struct ScribbledRounds {
  std::int32_t scribbler_points = 0;
  std::int32_t best_bot_points = 0;
  std::uint64_t bot_refusals = 0;
  std::uint64_t bot_bytes = 0;
  std::uint64_t refusals = 0;  // Of anyone's strokes.
};

/// Three default bots play beside a scribbler for 20 s, from each of three seeds. With no legs, it draws
/// nothing.
ScribbledRounds play_beside(const char* arena, const Scribble& scribble) {
  ScribbledRounds sums;
  for (std::uint64_t seed = 1; seed <= 3; ++seed) {
    World world{{.seed = seed}};
    std::array<SimBot*, 3> bots{};
    for (SimBot*& bot : bots) bot = &world.add_bot({.arena = arena}, {.latency = 20ms});
    SimBot& scribbler = world.add_bot({.arena = arena}, {.latency = 20ms}, 0);
    await_play(world, scribbler);
    const Instant end = world.now() + 20s;
    for (Rng rng{seed}; scribble.legs > 0 && world.now() + scribble.period <= end;) {
      draw(world, scribbler.client(), path_of(scribble, scribbler.mirror().welcome().scenery->view, rng),
           scribble);
    }
    world.run_for(end - world.now());
    sums.scribbler_points += scribbler.points();
    sums.best_bot_points += std::ranges::max(bots, {}, &SimBot::points)->points();
    for (SimBot* bot : bots) {
      sums.bot_refusals += bot->tally().strokes_refused;
      sums.bot_bytes += bot->client().counts().bytes_received;
    }
    for (const StrokeOutcome outcome : {StrokeOutcome::kTooFrequent, StrokeOutcome::kTooLong})
      sums.refusals += world.stats().strokes.at(raw(outcome)).get();
  }
  std::cout << arena << ", " << scribble.legs << " legs of " << scribble.leg << " m every "
            << scribble.period / 1ms << " ms" << (scribble.as_swipe ? ", swiped" : "") << ": "
            << sums.scribbler_points << " points, the best bot " << sums.best_bot_points
            << "; the bots receive " << sums.bot_bytes << " bytes; " << sums.refusals << " refusals\n";
  return sums;
}

class Scribbling : public testing::TestWithParam<const char*> {};
INSTANTIATE_TEST_SUITE_P(BuiltIn, Scribbling, testing::Values("frenzy", "quarry"));

TEST_P(Scribbling, ScoresUnderTheBestBotAndAddsLittleToTheOthersBytes) {
  const ScribbledRounds quiet = play_beside(GetParam(), {});
  EXPECT_EQ(quiet.bot_refusals, 0U);
  // The longest that a stroke may be, the longest that is never refused, and one that does not tire the
  // blade.
  for (const double leg : {15.5, 1.0, 0.5}) {
    const ScribbledRounds rounds = play_beside(GetParam(), {4, leg, 100ms});
    EXPECT_LT(rounds.scribbler_points, rounds.best_bot_points);
    EXPECT_LT(rounds.bot_bytes, quiet.bot_bytes * 13 / 10);
  }
}

TEST_P(Scribbling, ScoresUnderTheBestBotWhenItWaitsForTheBladeToRest) {
  for (const Scribble& scribble : {Scribble{4, 15, 4s}, {4, 7, 2s, true}, {8, 7, 4s, true, true}}) {
    const ScribbledRounds rounds = play_beside(GetParam(), scribble);
    EXPECT_EQ(rounds.refusals, 0U);
    EXPECT_LT(rounds.scribbler_points, rounds.best_bot_points);
  }
}

TEST_P(Scribbling, IsNotWhatAQuickHandDoes) {
  EXPECT_EQ(play_beside(GetParam(), {1, 12, 333ms, false, true}).refusals, 0U);
}

TEST_P(Scribbling, IsNotWhatTheQuickestBotsDo) {
  World world;
  SimBot& bot = world.add_bot({.arena = GetParam()}, {.latency = 20ms}, sim::Bot::kMaxStrokesPerSecond);
  world.run_for(25s);
  EXPECT_GT(bot.tally().strokes_answered, 90U);
  EXPECT_EQ(bot.tally().strokes_refused, 0U);
}

}  // namespace
}  // namespace kerf::test
