// Who goes first, and what one player's strokes can do to another's.
#include <map>

#include <gmock/gmock.h>

#include "server/game/simulation/budgets.hpp"
#include "server/game/simulation/stroke_queue.hpp"
#include "tests/game/scenes.hpp"

namespace kerf::scenes {
namespace {

TEST(Fairness, TwoWhoCutOneBodyInOneTickBothGetTheirCut) {
  for (const bool compensates : {true, false}) {
    Arena arena = empty_space();
    place(arena, {box(2, 2)}, {0, 50});
    arena.lag_compensation = compensates;
    Match match = joined(arena);
    const TickReport& report = match.step(
        {.strokes = {stroke(match, {{0, 47}, {0, 53}}, 1), stroke(match, {{-3, 50}, {3, 50}}, 2)}});
    EXPECT_EQ(report.strokes.at(0).cuts, 1);
    EXPECT_EQ(report.strokes.at(1).cuts, 2);
    EXPECT_EQ(report.changes.born.size(), 6U);
    EXPECT_EQ(report.changes.gone.size(), 3U);
    ASSERT_EQ(match.fragments().size(), 4U);
    for (const FragmentState& piece : match.fragments()) EXPECT_NEAR(area_of(*piece.info->shape), 1, 0.01);
  }
}

/// How often each of four players goes first in 2,000 ticks, when the last claims the oldest view.
std::map<PlayerId, int> firsts_with_an_old_claim(SimulationVersion version) {
  Match match = joined(empty_space(), 4, 1, version);
  std::map<PlayerId, int> firsts;
  for (int tick = 0; tick < 2000; ++tick) {
    Inputs inputs;
    for (std::uint32_t player = 1; player <= 4; ++player) {
      inputs.strokes.push_back(stroke(match, {{0, 0}, {0, 1}}, player));
    }
    inputs.strokes[3].moment = {};
    ++firsts[match.step(inputs).strokes.at(0).player];
  }
  return firsts;
}

TEST(Fairness, NoSeatAndNoClaimGoesFirstMoreOften) {
  std::map<PlayerId, int> firsts = firsts_with_an_old_claim(kNewestSimulation);
  for (std::uint32_t player = 1; player <= 4; ++player) EXPECT_NEAR(firsts[PlayerId{player}], 500, 60);
}

TEST(Fairness, AnEarlierMomentStillGoesFirstInVersion1) {
  EXPECT_EQ(firsts_with_an_old_claim(SimulationVersion::k1)[PlayerId{4}], 2000);
}

TEST(Fairness, BurstsInOneTickAreTakenInTurnsWithANewDrawForEach) {
  Match match = joined(empty_space());
  Inputs inputs;
  for (std::uint32_t i = 0; i < 120; ++i)
    inputs.strokes.push_back(stroke(match, {{0, 0}, {0, 1}}, 1 + i / 60));
  const std::vector<StrokeReport> reports = match.step(inputs).strokes;
  ASSERT_EQ(reports.size(), 120U);
  int firsts = 0;
  for (std::size_t i = 0; i < reports.size(); i += 2) {
    EXPECT_NE(reports[i].player, reports[i + 1].player);
    firsts += reports[i].player == PlayerId{1} ? 1 : 0;
  }
  EXPECT_NEAR(firsts, 30, 12);
}

/// Player 1 has queued heavy strokes. Player 2, who is 350 ms behind, cuts a box that flies at 30 m/s.
StrokeReport quick_stroke_behind_heavy_ones(SimulationVersion version) {
  Arena arena = comb_arena();
  place(arena, {box(0.4, 0.4)}, {-40, 10}, {{30, 0}});
  Match match = joined(arena, 2, 1, version);
  const Vec2 seen = position_of(match.fragments()[1]);
  const StrokeInput quick = stroke(match, {seen - Vec2{0, 1}, seen + Vec2{0, 1}}, 2);
  run(match, 20);
  match.step({.strokes = std::vector(4, stroke(match, zigzag(30, 43, 59)))});
  for (Inputs inputs{.strokes = {quick}}; match.tick() < 600; inputs = {}) {
    for (const StrokeReport& report : match.step(inputs).strokes) {
      if (report.player == quick.player) return report;
    }
  }
  return {.outcome = StrokeOutcome::kNotPlaying};
}

TEST(Fairness, HeavyStrokesDoNotUseUpAnotherPlayersRewind) {
  const StrokeReport report = quick_stroke_behind_heavy_ones(kNewestSimulation);
  EXPECT_EQ(report.outcome, StrokeOutcome::kCut);
  EXPECT_EQ(report.rewind, 21 * Moment::kPerTick);
  EXPECT_EQ(quick_stroke_behind_heavy_ones(SimulationVersion::k1).outcome, StrokeOutcome::kMissed);
}

TEST(Fairness, APausedStrokeGoesOnThroughThePiecesOfAnotherPlayersCut) {
  // The heavy stroke is paused in the first comb, and has yet to reach the second.
  for (const double y : {50.0, 80.0}) {
    Arena arena = comb_arena();
    place(arena, {box(6, 6)}, {0, 80});
    Match match = joined(arena);
    slash(match, {{-15, 58}, {15, 58}, {-15, 57}, {15, 56}, {15, 80}, {-15, 80}});
    ASSERT_EQ(match.cuts(), 0U);
    const Path quick = y == 50 ? Path{{0, 39}, {0, 43}} : Path{{0, 76}, {0, 84}};
    std::vector<StrokeReport> reports = slash(match, quick, 2).strokes;
    while (reports.size() < 2 && match.tick() < 100) {
      for (const StrokeReport& report : match.step({}).strokes) reports.push_back(report);
    }
    ASSERT_EQ(reports.size(), 2U);
    EXPECT_EQ(std::pair(reports[0].player, reports[0].cuts), std::pair(PlayerId{2}, std::uint16_t{1})) << y;
    EXPECT_EQ(reports[1].cuts, 3) << y;
    EXPECT_TRUE(match.ledger().balances());
  }
}

/// Each stroke is one step, which costs as much as its ticket.
struct CountingWorker final : StrokeWorker {
  bool begin(StrokeInput stroke, Tick /*arrived*/) override {
    left[stroke.player] = stroke.ticket;
    return true;
  }
  bool try_finish(PlayerId player) override { return left[player] == 0; }
  void step(PlayerId player) override {
    total += left[player];
    spent[player] += std::exchange(left[player], 0);
  }
  [[nodiscard]] std::uint64_t work_done() const override { return total; }

  std::map<PlayerId, std::uint64_t> left;
  std::map<PlayerId, std::uint64_t> spent;
  std::uint64_t total = 0;
};

TEST(StrokeQueue, SharesTheBudgetEvenlyAndPassesOnWhatALaneLeaves) {
  constexpr std::array<std::uint32_t, 3> kCosts{200'000, 9'000, 2'000};
  StrokeQueue queue{kNewestSimulation};
  CountingWorker worker;
  for (Tick tick = 1; tick <= 1000; ++tick) {
    queue.begin_tick(tick, scrambled(tick));
    for (std::uint32_t i = 0; i < kCosts.size(); ++i) {
      const PlayerId player{i + 1};
      const int sent = i == 2 ? 1 : 8;
      for (int n = 0; n < sent && queue.waiting_for(player) < 8; ++n) queue.add({player, kCosts[i]}, {});
    }
    const std::uint64_t before = worker.total;
    queue.run(worker);
    ASSERT_LT(worker.total - before, budget::kWorkPerTick + kCosts[0]);
    ASSERT_LE(queue.waiting_for(PlayerId{3}), 1U) << "tick " << tick;
  }
  EXPECT_LE(worker.total, 1000 * budget::kWorkPerTick + kCosts[0] + kCosts[1]);
  EXPECT_NEAR(static_cast<double>(worker.spent[PlayerId{1}]), 24e6, 3e6);
  EXPECT_NEAR(static_cast<double>(worker.spent[PlayerId{2}]), 24e6, 3e6);
}

}  // namespace
}  // namespace kerf::scenes
