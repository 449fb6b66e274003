// Whole matches over good and bad links.
#include "tests/host/expectations.hpp"

namespace kerf::test {
namespace {

struct Trial {
  const char* arena;
  Encoding encoding;
  bool bad_link;
};

void PrintTo(const Trial& trial, std::ostream* out) {
  *out << trial.arena << '_' << name_of(trial.encoding) << (trial.bad_link ? "_bad" : "_clean");
}

sim::LinkProfile bad_link() {
  return {.loss = 0.2, .duplicate = 0.02, .latency = 100ms, .jitter = 30ms, .reorder = 0.02};
}

SimBot& add_watcher(World& world, const std::string& room, const sim::LinkProfile& link,
                    Encoding encoding = Encoding::kDense) {
  return world.add_bot({.client = {.join = {.name = "late", .room = room}, .choice = {.encoding = encoding}},
                        .strokes_per_second = 0},
                       link, link);
}

std::size_t alive_in(const Mirror& mirror) {
  return std::ranges::count_if(mirror.fragments(), &MirrorFragment::alive);
}

SimBot& fill_crowd(World& world) {
  SimBot& first = world.add_bot({.arena = "crowd"}, {}, 0);
  EXPECT_TRUE(world.run_until([&] { return alive_in(first.mirror()) == kMaxFragments; }, 20s));
  return first;
}

class Playing : public testing::TestWithParam<Trial> {};

TEST_P(Playing, KeepsEveryMirrorInStepAndAnswersEveryStrokeOnce) {
  const sim::LinkProfile link = GetParam().bad_link ? bad_link() : sim::LinkProfile{};
  World world;
  std::vector<SimBot*> bots;
  while (bots.size() < 8) {
    bots.push_back(&world.add_bot(
        {.client = {.join = {"bot", GetParam().arena}, .choice = {.encoding = GetParam().encoding}}}, link,
        link));
  }
  world.run_for(20s);
  EXPECT_EQ(world.front().directory().list().size(), 1U);
  expect_clean_finish(world, bots);
  sim::Tally all;
  for (const SimBot* bot : bots) all += bot->tally();
  EXPECT_GT(all.strokes_sent, 150U);
  EXPECT_GE(all.cuts * 3, all.strokes_sent);
}

INSTANTIATE_TEST_SUITE_P(
    Arenas, Playing,
    testing::Values(Trial{"frenzy", Encoding::kDense, false}, Trial{"frenzy", Encoding::kDense, true},
                    Trial{"pile", Encoding::kDense, true}, Trial{"frenzy", Encoding::kPacked, true},
                    Trial{"frenzy", Encoding::kPlain, true}, Trial{"pile", Encoding::kPacked, true},
                    Trial{"pile", Encoding::kPlain, false}, Trial{"quarry", Encoding::kDense, true},
                    Trial{"sandbox", Encoding::kPlain, true}));

TEST(Network, AnswersWithinTheRoundTripAnd25Milliseconds) {
  World world;
  std::vector<SimBot*> bots;
  while (bots.size() < 8) bots.push_back(&world.add_bot({.arena = "frenzy"}, {.latency = 40ms}));
  world.run_for(20s);
  sim::Tally all;
  for (const SimBot* bot : bots) all += bot->tally();
  EXPECT_GT(all.strokes_answered, 200U);
  EXPECT_LE(all.stroke_time.quantile(0.99), 80ms + 25ms);
  EXPECT_GE(all.stroke_time.quantile(0.01), 78ms);
}

TEST(Network, SparesMostLostPacketsTheirRoundTrip) {
  World world;
  std::vector<SimBot*> bots;
  while (bots.size() < 8) bots.push_back(&world.add_bot({.arena = "frenzy"}, {.loss = 0.1, .latency = 50ms}));
  world.run_for(30s);
  sim::Tally all;
  for (const SimBot* bot : bots) all += bot->tally();
  EXPECT_LT(all.stroke_time.quantile(0.5), 130ms);
  EXPECT_LT(all.stroke_time.quantile(0.9), 250ms);
}

TEST(Network, CountsAndRepairsACorruptedMirror) {
  World world;
  SimBot& victim = world.add_bot({.arena = "sandbox"}, {.latency = 20ms}, 0);
  SimBot& other = world.add_bot({.arena = "sandbox"}, {.latency = 20ms}, 0);
  await_play(world, victim);
  const std::uint32_t sound = victim.mirror().digest();
  victim.mirror().apply(Changes{.gone = {{victim.mirror().fragments().front()->info.id}}});
  ASSERT_NE(victim.mirror().digest(), sound);

  world.run_for(3s);
  EXPECT_EQ(victim.client().counts().desyncs, 1U);
  EXPECT_EQ(world.stats().resyncs.get(), 1U);
  EXPECT_TRUE(victim.mirror().in_step());
  EXPECT_EQ(victim.mirror().digest(), other.mirror().digest());
  EXPECT_EQ(other.client().counts().desyncs, 0U);
}

TEST(Network, HealsAThreeSecondOutageOnTheSameConnection) {
  World world;
  SimBot& bot = world.add_bot({.arena = "frenzy"}, {.outages = {{6s, 3s}}, .latency = 50ms});
  SimBot& other = world.add_bot({.arena = "frenzy"});
  world.run_for(11s);
  const Tick now = world.room(bot.room())->match().tick();
  EXPECT_GT(bot.client().session().clock().newest(world.now()).tick(), now);  // The room's ticks run ahead.
  EXPECT_LT(world.now() - bot.client().heard_at(), 100ms);
  expect_clean_finish(world, {&bot, &other});
}

TEST(Network, RejoinsAfterATwentySecondOutageWithTheScoreKept) {
  World world;
  SimBot& bot = world.add_bot({.arena = "frenzy"}, {.outages = {{10s, 20s}}, .latency = 50ms});
  world.run_for(20s);
  const PlayerId player = bot.player();
  const std::int32_t points = world.room(bot.room())->match().scores().front().points;
  ASSERT_NE(points, 0);
  EXPECT_EQ(bot.client().state(), ClientState::kRejoining);

  ASSERT_TRUE(world.run_until([&] { return bot.client().can_cut(); }, 13s));
  EXPECT_EQ(bot.client().counts().connections, 2U);
  EXPECT_EQ(bot.player(), player);
  EXPECT_EQ(bot.points(), points);
}

TEST(Network, SendsFewerPosesToAClientCappedAt64Kbits) {
  World world;
  std::vector<SimBot*> bots{&world.add_bot({.arena = "pile"}, {.kbps = 64, .latency = 30ms})};
  while (bots.size() < 8) bots.push_back(&world.add_bot({.arena = "pile"}));
  world.run_for(20s);
  const ClientCounts before = bots[0]->client().counts();
  world.run_for(15s);
  const std::uint64_t frames = bots[0]->client().counts().frames - before.frames;
  EXPECT_GT(alive_in(bots[0]->mirror()), 180U);
  EXPECT_GT(frames, 15U * 4);
  EXPECT_LT(frames, 15U * 20);
  // From seed to seed it is 280 to 330 ms.
  EXPECT_LT(bots[0]->tally().stroke_time.quantile(0.5), 360ms);
  expect_clean_finish(world, bots);
}

TEST(Network, GivesALateJoiner512FragmentsWithinTwoSeconds) {
  World world;
  const std::string room = fill_crowd(world).room();
  for (int attempt = 0; attempt < 8; ++attempt) {
    SimBot& late = add_watcher(world, room, {.loss = 0.1, .latency = 50ms});
    world.run_until([&] { return late.mirror().in_step(); }, 2s - 100ms);  // The join takes a round trip too.
    EXPECT_EQ(alive_in(late.mirror()), kMaxFragments) << "attempt " << attempt;
    late.bot().stop(world.now(), 1s);
    world.run_until([&] { return late.done(); }, 3s);
  }
}

TEST(Network, TakesTurnsWhenAFrameDoesNotFitAPacket) {
  for (const Encoding encoding : {Encoding::kDense, Encoding::kPacked, Encoding::kPlain}) {
    World world;
    SimBot& late = add_watcher(world, fill_crowd(world).room(), {.loss = 0.05, .latency = 50ms}, encoding);
    world.run_for(5s);
    ASSERT_TRUE(late.mirror().in_step());
    EXPECT_EQ(late.client().counts().desyncs, 0U);
    const Tick newest = late.client().session().clock().newest(world.now()).tick();
    for (const MirrorFragment* fragment : late.mirror().fragments()) {
      if (fragment->alive()) {
        ASSERT_GT(fragment->track.newest().tick + 20, newest);
      }
    }
  }
}

TEST(Network, BringsEveryPoseToRestAndThenSendsNextToNothing) {
  for (const Encoding encoding : {Encoding::kDense, Encoding::kPacked, Encoding::kPlain}) {
    World world;
    auto& cutter = world.add<RawClient>(world.join({"a", "plank"}), Choice{.encoding = encoding});
    SimBot& lossy =
        add_watcher(world, cutter.ticket.room, {.loss = 0.3, .latency = 30ms, .jitter = 20ms}, encoding);
    ASSERT_TRUE(cutter.await(Phase::kPlay));
    ASSERT_EQ(cutter.strike({at_metres(0, 2), at_metres(1, -1)})->cuts, 1);
    world.run_for(4s);
    for (const FragmentState& truth : world.room(cutter.ticket.room)->match().fragments()) {
      EXPECT_EQ(lossy.mirror().find(truth.info->id)->track.newest().pose, truth.pose);
    }
    const std::size_t before = cutter.bytes_received;
    world.run_for(1s);
    EXPECT_LT(cutter.bytes_received - before, 1100U);
    EXPECT_LE(cutter.largest_payload, kMaxPayloadBytes);
  }
}

TEST(Network, DropsAClientThatStopsAcknowledgingAndSaysWhy) {
  World world;
  SimBot& other = world.add_bot({.arena = "frenzy"});
  auto& mute = world.add<RawClient>(world.join({"mute", "frenzy"}));
  ASSERT_TRUE(mute.await(Phase::kPlay));
  mute.mute = true;
  std::size_t most = 0;
  ASSERT_TRUE(world.run_until(
      [&] {
        for (const SeatReport& seat : world.room(mute.ticket.room)->report().seats)
          most = std::max(most, seat.backlog);
        return mute.goodbye().has_value();
      },
      kMaxStall + 2s));
  EXPECT_EQ(mute.goodbye(), GoodbyeReason::kTooSlow);
  EXPECT_GT(most, 0U);
  EXPECT_LT(most, kMaxBacklogBytes);
  expect_clean_finish(world, {&other});
}

TEST(Network, ShowsEachPlayerTheOthersStrokesAndWhoCut) {
  World world;
  auto& cutter = world.add<RawClient>(world.join({"cutter", "plank"}));
  auto& watcher = world.add<RawClient>(world.join({"watcher", "plank"}));
  ASSERT_TRUE(cutter.await(Phase::kPlay));
  ASSERT_EQ(cutter.strike(down_through(1))->outcome, StrokeOutcome::kCut);
  EXPECT_EQ(alive_in(cutter.mirror()), 2U);  // The pieces come no later than the result.
  world.run_for(300ms);
  watcher.session.advance(world.now());
  ASSERT_EQ(watcher.mirror().fragments().size(), 2U);
  EXPECT_EQ(watcher.mirror().fragments()[0]->cut_by, cutter.ticket.player);
  std::vector<Slash> slashes;
  for (const Changes& changes : watcher.mirror().effects())
    slashes.insert(slashes.end(), changes.slashes.begin(), changes.slashes.end());
  ASSERT_EQ(slashes.size(), 1U);
  EXPECT_EQ(slashes[0].player, cutter.ticket.player);
  EXPECT_EQ(slashes[0].points, down_through(1));
}

}  // namespace
}  // namespace kerf::test
