// What a stroke does to a match: pieces, motion, debris, refusals, the past, and swipes.
#include <map>

#include <gmock/gmock.h>

#include "tests/game/scenes.hpp"

namespace kerf::scenes {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::Pointwise;

constexpr Vec2 kMiddle{0, 50};

Path upright(double x, double reach = 3) { return {kMiddle + Vec2{x, -reach}, kMiddle + Vec2{x, reach}}; }

Arena with_square(Velocity velocity = {}) {
  Arena arena = empty_space();
  place(arena, {box(2, 2)}, kMiddle, velocity);
  return arena;
}

auto has_areas(const std::vector<double>& areas, double within = 0.01) {
  const auto sorted_areas = [](const std::span<const FragmentState>& fragments) {
    std::vector<double> found;
    for (const FragmentState& fragment : fragments) found.push_back(area_of(*fragment.info->shape));
    std::ranges::sort(found);
    return found;
  };
  return testing::ResultOf(sorted_areas, Pointwise(DoubleNear(within), areas));
}

TEST(Cutting, ReportsThePiecesInPlaceOfTheirParent) {
  Match match = joined(with_square());
  const FragmentInfo parent = *match.fragments()[0].info;
  StrokeInput input = stroke(match, upright(0.5), 2);
  input.ticket = 77;
  const TickReport& report = match.step({.strokes = {input}});

  EXPECT_EQ(report.changes.tick, 2U);
  ASSERT_EQ(report.strokes.size(), 1U);
  EXPECT_EQ(report.strokes[0].ticket, 77U);
  EXPECT_EQ(report.strokes[0].outcome, StrokeOutcome::kCut);
  EXPECT_EQ(report.strokes[0].cuts, 1);
  EXPECT_THAT(report.changes.gone, ElementsAre(Gone{parent.id, GoneReason::kCut}));
  ASSERT_EQ(report.changes.slashes.size(), 1U);
  EXPECT_EQ(report.changes.slashes[0].points, input.points);
  ASSERT_EQ(report.changes.born.size(), 2U);
  for (std::size_t i = 0; i < 2; ++i) {
    EXPECT_EQ(report.changes.born[i].fragment.parent, parent.id);
    EXPECT_EQ(report.changes.born[i].cut_by, PlayerId{2});
    EXPECT_EQ(report.changes.born[i].pose, match.fragments()[i].pose);
  }
  EXPECT_THAT(match.fragments(), has_areas({1, 3}));
  EXPECT_EQ(match.fragments()[0].info->colour, parent.colour);
  EXPECT_NE(match.fragments()[1].info->colour, parent.colour);
  EXPECT_EQ(match.fragments()[1].info->centre, to_grid({0.75, 0}));
  EXPECT_EQ(match.cuts(), 1U);
  EXPECT_EQ(match.parts_of(match.fragments()[0].info->id).size(), 1U);
  EXPECT_TRUE(match.parts_of(parent.id).empty());
}

TEST(Cutting, KeepsTheColourIfTheArenaSaysSo) {
  Arena arena = with_square();
  arena.keep_colour = true;
  Match match = joined(arena);
  slash(match, upright(0.5));
  EXPECT_EQ(match.fragments()[1].info->colour, arena.shapes[0].colour);
}

TEST(Cutting, SplitsEveryBodyThatItCrossesButTheUncuttable) {
  Arena arena = empty_space();
  for (const double y : {47.0, 50.0, 53.0, 70.0}) place(arena, {box(2, 2)}, {0, y});
  arena.shapes[1].material.uncuttable = true;
  Match match = joined(arena);
  EXPECT_EQ(slash(match, upright(0, 6)).strokes[0].cuts, 2);
  EXPECT_THAT(match.fragments(), has_areas({2, 2, 2, 2, 4, 4}));
}

TEST(Cutting, NeverAddsUpHalfCutsButPunchesOutALoop) {
  Match match = joined(with_square());
  EXPECT_EQ(slash(match, {{0, 47}, {0, 50.5}}).strokes[0].outcome, StrokeOutcome::kMissed);
  EXPECT_EQ(slash(match, {{0, 53}, {0, 49.5}}).strokes[0].outcome, StrokeOutcome::kMissed);
  Path loop = box(1, 1, kMiddle);
  loop.push_back(loop[0]);
  slash(match, loop);
  EXPECT_THAT(match.fragments(), has_areas({1, 3}));
}

TEST(Cutting, ReachesAShapeAtTheEdgeOfItsFrameWithALongStroke) {
  Arena arena = empty_space();
  arena.limits.stroke_length = 1000;
  place(arena, {box(2, 2, {190, 0})}, {-190, 50});
  Match match = joined(arena);
  slash(match, {{-200, -50}, {200, 150}});
  EXPECT_THAT(match.fragments(), has_areas({2, 2}));
}

/// Linear momentum in x and y, and angular momentum about kMiddle, at a density of 1.
std::vector<double> momenta(const Match& match) {
  std::vector<double> total(3);
  for (const FragmentState& fragment : match.fragments()) {
    const AreaMoments moments = moments_of(*fragment.info->shape);
    const Vec2 arm = position_of(fragment) - kMiddle;
    const Vec2 momentum = Vec2{1.0 * fragment.velocity.x, 1.0 * fragment.velocity.y} *
                          (moments.area * kTicksPerSecond / kPoseStepsPerMetre);
    const double spin = fragment.velocity.spin * 2 * std::numbers::pi * kTicksPerSecond / kAngleSteps;
    total[0] += momentum.x;
    total[1] += momentum.y;
    total[2] += arm.x * momentum.y - arm.y * momentum.x + moments.polar_moment * spin;
  }
  return total;
}

TEST(Cutting, KeepsLinearAndAngularMomentumWithOrWithoutAPush) {
  for (const double push : {0.0, 8.0}) {
    Arena arena = empty_space();
    arena.cut_push = push;
    place(arena, {comb(3, 3, 2)}, kMiddle, {{24, -15}, 20});
    Match match = joined(arena);
    const std::vector<double> before = momenta(match);
    const Placement seen{from_wire(match.fragments()[0].pose), match.fragments()[0].info->centre};
    slash(match, {seen.to_world({-3, -0.3}), seen.to_world({3, 0.6})});
    ASSERT_EQ(match.fragments().size(), 4U);
    // Speeds on the wire are good to 0.06 m/s, and the momenta are near 90, -60 and 100.
    EXPECT_THAT(momenta(match), Pointwise(DoubleNear(0.6), before)) << "push " << push;
  }
}

TEST(Cutting, PartsTwoHalvesAtTheArenasSpeed) {
  Arena arena = with_square();
  arena.cut_push = 2;
  Match match = joined(arena);
  slash(match, upright(0.5));
  const auto gap = [&] { return position_of(match.fragments()[1]).x - position_of(match.fragments()[0]).x; };
  run(match, 10);
  const double before = gap();
  run(match, 60);
  EXPECT_NEAR(gap() - before, 2, 0.01);
}

TEST(Cutting, TurnsSmallAndThinPiecesToDebris) {
  const std::map<std::string, std::pair<Path, std::size_t>> cases{
      {"small", {{{0, 51.931}, {2, 49.931}}, 1}},  // 0.00238 m².
      {"large enough", {{{0, 51.927}, {2, 49.927}}, 2}},
      {"thin", {upright(0.9905), 1}},
      {"thick enough", {upright(0.985), 2}}};
  for (const auto& [name, test] : cases) {
    Match match = joined(with_square());
    const TickReport& report = slash(match, test.first);
    EXPECT_EQ(report.strokes[0].outcome, StrokeOutcome::kCut) << name;
    EXPECT_EQ(match.fragments().size(), test.second) << name;
    EXPECT_EQ(report.changes.debris.size(), 2 - test.second) << name;
    EXPECT_EQ(match.ledger().debris > 0, test.second == 1) << name;
    EXPECT_TRUE(match.ledger().balances()) << name;
  }
}

TEST(Cutting, LeavesAFragmentThatWouldGetTooManyVertices) {
  Arena arena = empty_space();
  place(arena, {gear(kMaxShapeVertices, 4, 4)}, kMiddle);
  Match match = joined(arena);
  Path loop = box(1, 1, kMiddle);
  loop.push_back(loop[0]);
  EXPECT_EQ(slash(match, loop).strokes.at(0).outcome, StrokeOutcome::kMissed);
  EXPECT_EQ(match.fragments().size(), 1U);
}

TEST(Cutting, HoldsOnlyThePiecesThatKeepAnAnchor) {
  Arena arena;
  place(arena, {box(6, 1)}, {0, 6}).anchors = on_grid({{-2.5, 0}, {3, 0}});
  Match match = joined(arena);
  slash(match, {{-2, 4}, {-1, 8}, {1, 8}, {2, 4}});
  run(match, 120);
  ASSERT_EQ(match.fragments().size(), 3U);
  for (const FragmentState& piece : match.fragments()) {
    const bool is_an_end = std::abs(to_metres(piece.info->centre).x) > 1;
    EXPECT_EQ(piece.info->anchored, is_an_end);
    EXPECT_NEAR(position_of(piece).y, is_an_end ? 6 : 0.5, 0.1);
  }
}

TEST(Strokes, AreRefusedWithTheCauseOnlyPastEachLimit) {
  Arena arena = empty_space();
  arena.limits.stroke_length = 10;
  Match match = joined(arena);
  const auto outcome = [&](std::vector<Point> points, std::uint32_t player = 1) {
    return match.step({.strokes = {{.player = PlayerId{player}, .points = std::move(points)}}})
        .strokes.at(0)
        .outcome;
  };
  EXPECT_EQ(outcome({{}}), StrokeOutcome::kTooFewPoints);
  EXPECT_EQ(outcome(std::vector<Point>(32)), StrokeOutcome::kMissed);
  EXPECT_EQ(outcome(std::vector<Point>(33)), StrokeOutcome::kTooManyPoints);
  EXPECT_EQ(outcome({{kMaxCoordinate, 0}, {kMaxCoordinate, 1}}), StrokeOutcome::kMissed);
  EXPECT_EQ(outcome({{kMaxCoordinate + 1, 0}, {kMaxCoordinate, 1}}), StrokeOutcome::kOutOfRange);
  EXPECT_EQ(outcome(on_grid({{0, 0}, {10, 0}})), StrokeOutcome::kMissed);
  EXPECT_EQ(outcome(on_grid({{0, 0}, {10.001, 0}})), StrokeOutcome::kTooLong);
  EXPECT_EQ(outcome({{}, {1, 1}}, 9), StrokeOutcome::kNotPlaying);
}

/// Cuts a quarter off a fast, spinning square, as a client 100 ms behind draws it.
Match cut_in_the_past(bool compensates) {
  Arena arena = with_square({{40, 5}, 12});
  arena.lag_compensation = compensates;
  Match match = joined(arena);
  PoseTrack mirror{match.tick(), match.fragments()[0].pose, match.fragments()[0].velocity};
  while (match.tick() < 21) {
    match.step({});
    if (match.tick() % kTicksPerSnapshot == 0) mirror.add(match.tick(), match.fragments()[0].pose);
  }
  const Moment moment{Moment::of(15).value + 77};
  const Placement seen{mirror.at(moment), {}};
  StrokeInput input = stroke(match, {seen.to_world({0.5, -1.2}), seen.to_world({0.5, 1.2})});
  input.moment = moment;
  EXPECT_EQ(match.step({.strokes = {input}}).strokes[0].rewind, compensates ? 6 * 256 - 77 : 0);
  return match;
}

TEST(LagCompensation, CutsAFastSpinningShapeWhereItWasSeenAndMissesWithout) {
  EXPECT_THAT(cut_in_the_past(true).fragments(), has_areas({1, 3}, 0.0001));
  EXPECT_THAT(cut_in_the_past(false).fragments(), has_areas({4}));
}

TEST(LagCompensation, HoldsTheMomentToTheLast400Milliseconds) {
  Match match = joined(empty_space());
  const auto rewind = [&](std::int64_t moment) {
    StrokeInput input = stroke(match, upright(0));
    input.moment = {moment};
    return match.step({.strokes = {input}}).strokes[0].rewind;
  };
  EXPECT_EQ(rewind(-5000), 256);
  run(match, 100);
  EXPECT_EQ(rewind(std::numeric_limits<std::int64_t>::min()), 24 * 256);
  EXPECT_EQ(rewind(std::numeric_limits<std::int64_t>::max()), 0);
}

TEST(LagCompensation, TakesAStrokeToThePiecesOfWhatWasSeen) {
  Arena arena = with_square();
  arena.cut_push = 10;
  Match match = joined(arena);
  const StrokeInput late = stroke(match, {{-1.1, 50}, {1.1, 50}}, 2);
  slash(match, upright(0));
  run(match, kMaxRewindTicks - 1);
  ASSERT_GT(std::abs(position_of(match.fragments()[0]).x), 2);
  EXPECT_EQ(match.step({.strokes = {late}}).strokes[0].cuts, 2);
  EXPECT_THAT(match.fragments(), has_areas({1, 1, 1, 1}));
}

TEST(LagCompensation, SparesWhatWasSpawnedAfterTheMoment) {
  Arena arena = empty_space();
  arena.spawners = {{.rate = 6, .area = {kMiddle, kMiddle}, .shapes = {{add_shape(arena, {box(2, 2)})}}}};
  Match match = joined(arena);
  while (match.fragments().empty()) match.step({});
  StrokeInput early = stroke(match, upright(0));
  --early.moment.value;
  const StrokeInput on_time = stroke(match, upright(0));
  EXPECT_EQ(match.step({.strokes = {early}}).strokes[0].outcome, StrokeOutcome::kMissed);
  EXPECT_EQ(match.step({.strokes = {on_time}}).strokes[0].outcome, StrokeOutcome::kCut);
}

/// Draws one swipe, with a stretch in each tick.
class Swipe {
 public:
  Swipe(Match& match, Vec2 from, std::uint32_t id = 1) : match_{match}, tip_{from}, id_{id} {}

  StrokeInput stretch(Vec2 to, bool lifts = false) {
    StrokeInput input = stroke(match_, {std::exchange(tip_, to), to});
    input.swipe = id_;
    input.lifts = lifts;
    return input;
  }

  StrokeOutcome step(Vec2 to, bool lifts = false) {
    return match_.step({.strokes = {stretch(to, lifts)}}).strokes.at(0).outcome;
  }

  /// Returns how many of the stretches cut.
  int draw(Vec2 to, int stretches) {
    const Vec2 from = tip_;
    int cuts = 0;
    for (int i = 1; i <= stretches; ++i) {
      cuts += step(from + (to - from) * (1.0 * i / stretches)) == StrokeOutcome::kCut ? 1 : 0;
    }
    return cuts;
  }

 private:
  Match& match_;
  Vec2 tip_;
  std::uint32_t id_;
};

TEST(Swipes, CutAsTheBladeLeavesWhetherSlowOrFast) {
  for (const int stretches : {1, 2, 7, 200}) {
    Match match = joined(with_square());
    Swipe swipe{match, {0.5, 48}};
    EXPECT_EQ(swipe.draw({0.5, 52}, stretches), 1) << stretches;
    EXPECT_THAT(match.fragments(), has_areas({1, 3})) << stretches;
  }
}

TEST(Swipes, KeepTheCornersOfALongPathWhenItIsThinned) {
  Match match = joined(with_square());
  Swipe swipe{match, {0, 48}};
  EXPECT_EQ(swipe.draw(kMiddle, 100), 0);
  EXPECT_EQ(swipe.draw({2, 50}, 100), 1);
  EXPECT_THAT(match.fragments(), has_areas({1, 3}));
}

TEST(Swipes, CutWhatFliesThroughABladeAtRest) {
  Match match = joined(with_square({{9, 0}}));
  Swipe swipe{match, {3, 50.5}};
  EXPECT_EQ(swipe.draw({3, 50.5}, 60), 1);
  EXPECT_THAT(match.fragments(), has_areas({1, 3}));
}

TEST(Swipes, CutWhatFliesRightThroughBetweenTwoStretches) {
  Match match = joined(with_square({{50, 0}}));
  Swipe swipe{match, {5, 50.5}};
  swipe.step({5, 50.5});
  run(match, 12);
  EXPECT_EQ(swipe.step({5, 50.5}), StrokeOutcome::kCut);
}

TEST(Swipes, CutARingInTwoAcrossItsHole) {
  Arena arena = empty_space();
  place(arena, {box(2, 2), box(1, 1)}, kMiddle);
  Match match = joined(arena);
  EXPECT_EQ((Swipe{match, {0, 48}}.draw({0, 52}, 40)), 1);
  EXPECT_THAT(match.fragments(), has_areas({1.5, 1.5}));
}

TEST(Swipes, NeverCutTheirOwnPiecesThoughTheNextSwipeDoes) {
  Match match = joined(with_square());
  Swipe swipe{match, {0, 48}};
  EXPECT_EQ(swipe.draw({0, 52}, 5), 1);
  swipe.draw({2, 52}, 1);
  swipe.draw({2, 50}, 1);
  EXPECT_EQ(swipe.draw({-2, 50}, 5), 0);
  EXPECT_EQ((Swipe{match, {-2, 50}, 2}.draw({2, 50}, 1)), 1);
  EXPECT_EQ(match.fragments().size(), 4U);
}

TEST(Swipes, GoOnThroughThePiecesOfAnotherPlayersCut) {
  Match match = joined(with_square());
  Swipe swipe{match, {0, 48}};
  swipe.draw({0, 50.5}, 5);
  slash(match, {{-3, 50}, {3, 50}}, 2);
  swipe.draw({0, 52}, 5);
  EXPECT_THAT(match.fragments(), has_areas({1, 1, 1, 1}, 0.03));
}

TEST(Swipes, EndWithALiftANewStrokeOrASilence) {
  const auto cuts_after = [](const auto& interruption) {
    Match match = joined(with_square());
    Swipe swipe{match, {0, 48}};
    swipe.draw(kMiddle, 3);
    interruption(match, swipe);
    return swipe.draw({0, 52}, 3);
  };
  EXPECT_EQ(cuts_after([](Match& match, Swipe&) { run(match, kMaxSwipeSilence); }), 1);
  EXPECT_EQ(cuts_after([](Match& match, Swipe&) { run(match, kMaxSwipeSilence + 1); }), 0);
  EXPECT_EQ(cuts_after([](Match&, Swipe& swipe) { swipe.step(kMiddle, true); }), 0);
  EXPECT_EQ(cuts_after([](Match& match, Swipe&) { slash(match, upright(9)); }), 0);
}

TEST(Swipes, AreBoundedInLengthAndInTime) {
  Arena arena = empty_space();
  arena.limits.stroke_length = 10;
  Match match = joined(arena);
  Swipe far{match, {}};
  EXPECT_EQ(far.step({6, 0}), StrokeOutcome::kMissed);
  EXPECT_EQ(far.step({2, 0}), StrokeOutcome::kMissed);
  EXPECT_EQ(far.step({2, 0.01}), StrokeOutcome::kTooLong);
  EXPECT_EQ(far.step({2, 0.01}), StrokeOutcome::kTooLong);
  Swipe slow{match, {}, 2};
  slow.draw({1, 0}, kMaxSwipeTicks);
  EXPECT_EQ(slow.step({}), StrokeOutcome::kMissed);
  EXPECT_EQ(slow.step({}), StrokeOutcome::kTooLong);
}

/// A blade has 10 m, and gets back a fortieth of what it has spent in each tick.
Arena with_tiring_blades() {
  Arena arena = with_square();
  arena.limits.blade_stamina = 10;
  arena.limits.blade_recovery = 15;
  return arena;
}

StrokeOutcome draw_metres(Match& match, double metres, std::uint32_t player = 1) {
  return slash(match, {{0, 0}, {metres, 0}}, player).strokes.at(0).outcome;
}

TEST(TiringBlade, DrawsWhatItHasLeftAndNoMore) {
  for (const auto& [metres, outcome] :
       {std::pair{2.77, StrokeOutcome::kMissed}, {2.78, StrokeOutcome::kTooFrequent}}) {
    Match match = joined(with_tiring_blades());
    run(match, 100);
    EXPECT_EQ(draw_metres(match, 8), StrokeOutcome::kMissed);
    run(match, 3);  // Four ticks leave 7.23 m of the 8.
    EXPECT_EQ(draw_metres(match, metres), outcome);
    EXPECT_EQ(draw_metres(match, 10, 2), StrokeOutcome::kMissed);
  }
}

TEST(TiringBlade, IsEmptiedByARefusedStrokeWhichNobodyIsShown) {
  Match match = joined(with_tiring_blades());
  EXPECT_EQ(draw_metres(match, 10.01), StrokeOutcome::kTooLong);
  for (int i = 0; i < 100; ++i) {
    const TickReport& report = slash(match, upright(0));
    ASSERT_EQ(report.strokes.at(0).outcome, StrokeOutcome::kTooFrequent);
    ASSERT_TRUE(report.changes.empty());
  }
  run(match, 40);
  EXPECT_EQ(slash(match, upright(0)).strokes.at(0).outcome, StrokeOutcome::kCut);
}

TEST(TiringBlade, LiftsInASwipeAndComesDownAgainWhenItSlows) {
  Match match = joined(with_tiring_blades());
  Swipe swipe{match, {0, 40}};
  EXPECT_EQ(swipe.step(kMiddle), StrokeOutcome::kMissed);
  EXPECT_EQ(swipe.step({0, 52}), StrokeOutcome::kTooFrequent);
  EXPECT_EQ(match.cuts(), 0U);
  EXPECT_EQ(swipe.draw({0, 48}, 20), 1);
}

TEST(TiringBlade, IsEmptyForAPlayerWhoComesBackWithAScore) {
  Match match = joined(with_tiring_blades());
  match.step({.joins = {{PlayerId{8}}, {.player = PlayerId{9}, .points = -50}}});
  EXPECT_EQ(draw_metres(match, 5, 8), StrokeOutcome::kMissed);
  EXPECT_EQ(draw_metres(match, 5, 9), StrokeOutcome::kTooFrequent);
}

TEST(TiringBlade, StaysTiredInARestoredMatch) {
  const auto arena = checked(with_tiring_blades());
  Match match = joined(arena);
  Match rested = joined(arena);
  draw_metres(match, 8);
  run(rested, 1);
  EXPECT_NE(match.hash(), rested.hash());
  Match restored = Match::restore(arena, match.save());
  EXPECT_EQ(restored.hash(), match.hash());
  EXPECT_EQ(draw_metres(restored, 3), StrokeOutcome::kTooFrequent);
}

TEST(Swipes, KeepTheirOrderWhenStretchesComeInOneTickWithMomentsThatGoBack) {
  Match match = joined(with_square());
  run(match, 10);
  Swipe swipe{match, {0, 48}};
  Inputs inputs{
      .strokes = {swipe.stretch({0, 49.5}), swipe.stretch({0, 50.5}), swipe.stretch({0, 52}, true)}};
  inputs.strokes[2].moment.value -= 500;
  const TickReport& report = match.step(inputs);
  EXPECT_EQ(report.strokes.at(2).outcome, StrokeOutcome::kCut);
  EXPECT_TRUE(report.changes.slashes.at(1).continues);
  EXPECT_FALSE(report.changes.slashes.at(2).continues);
}

}  // namespace
}  // namespace kerf::scenes
