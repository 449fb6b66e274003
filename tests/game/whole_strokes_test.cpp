// A mode sees a stroke as a whole: it may refuse it, and is told of it once.
#include <gmock/gmock.h>

#include "tests/game/probe.hpp"

namespace kerf::scenes {
namespace {

const std::string kTwoBoxes =
    "gravity = [0, 0]\ncut_push = 0\nshape = [{ name = 'box', box = [2, 2] }]\n"
    "place = [{ name = 'a', shape = 'box', at = [-2, 5] }, { name = 'b', shape = 'box', at = [2, 5] }]\n"
    "rope = [{ name = 'r', from = [6, 8], to = [6, 2] }]\n";

StrokeReport stretch(Match& match, const Path& path, bool lifts, std::uint32_t swipe = 1) {
  StrokeInput input = stroke(match, path);
  input.swipe = swipe;
  input.lifts = lifts;
  return match.step({.strokes = {input}}).strokes.at(0);
}

void allow_one_stroke() {
  probe.may_stroke = [] { return Permission{probe.strokes.empty(), "No cuts left"}; };
}

TEST(WholeStrokes, TheLastOneAllowedCutsAllInItsWayAndTheNextIsRefusedWithTheReason) {
  Match match = probed(kTwoBoxes);
  allow_one_stroke();
  probe.on_stroke = [](Game& game, const WholeStroke& stroke) { game.award(stroke.player, 7, {}, ""); };
  const StrokeReport first = slash(match, {{-4, 5}, {7, 5}}).strokes.at(0);
  EXPECT_EQ(std::pair(first.cuts, first.points), (std::pair<std::uint16_t, std::int32_t>(2, 7)));
  const TickReport& second = slash(match, {{-2, 3}, {-2, 7}});
  EXPECT_EQ(second.strokes.at(0).outcome, StrokeOutcome::kRefused);
  EXPECT_EQ(second.strokes.at(0).reason, "No cuts left");
  EXPECT_TRUE(second.changes.empty());
  ASSERT_EQ(probe.strokes.size(), 1U);
  EXPECT_EQ(std::pair(probe.strokes[0].cuts, probe.strokes[0].ropes), std::pair(2U, 1U));
  EXPECT_EQ(probe.strokes[0].path, (Path{{-4, 5}, {7, 5}}));
}

TEST(WholeStrokes, ASwipeIsAskedOnceAndToldOnceHoweverItEnds) {
  const std::vector<std::function<void(Match&)>> endings{
      [](Match& match) { stretch(match, {{0, 5}, {0, 5}}, true); },
      [](Match& match) { run(match, kMaxSwipeSilence + 1); },
      [](Match& match) { slash(match, {{0, 0}, {1, 0}}); },
      [](Match& match) { stretch(match, {{0, 5}, {60, 5}}, false); },
      [](Match& match) {
        resume(match);
        match.step({});
      }};
  for (const auto& end : endings) {
    Match match = probed(kTwoBoxes);
    allow_one_stroke();
    stretch(match, {{-5, 5}, {-2, 5}}, false);
    stretch(match, {{-2, 5}, {0, 5}}, false);
    EXPECT_TRUE(probe.strokes.empty());
    end(match);
    ASSERT_EQ(probe.strokes.size(), 1U) << &end - endings.data();
    EXPECT_EQ(probe.strokes[0].cuts, 1U);
    EXPECT_EQ(probe.strokes[0].path, (Path{{-5, 5}, {-2, 5}, {0, 5}}));
  }
}

TEST(WholeStrokes, ARefusalHoldsForTheRestOfASwipe) {
  Match match = probed(kTwoBoxes);
  probe.may_stroke = [] { return Permission{false, std::string(127, 'x') + "é"}; };
  EXPECT_EQ(stretch(match, {{-5, 5}, {-4, 5}}, false).reason, std::string(127, 'x'));
  probe.may_stroke = [] { return Permission{}; };
  EXPECT_EQ(stretch(match, {{-4, 5}, {0, 5}}, true).outcome, StrokeOutcome::kRefused);
  EXPECT_EQ(stretch(match, {{-4, 5}, {0, 5}}, true, 2).outcome, StrokeOutcome::kCut);
}

TEST(WholeStrokes, AForbiddenCutIsRefusedUnlessSomethingElseWasCutAndIsAMissInOlderVersions) {
  for (const SimulationVersion version :
       {SimulationVersion::k1, SimulationVersion::k2, SimulationVersion::k3}) {
    Match match = joined(probed_arena(kTwoBoxes), 1, 1, version);
    const auto answer = [&](const Path& path) {
      const StrokeReport report = slash(match, path).strokes.at(0);
      return std::string{name_of(report.outcome)} + report.reason;
    };
    const bool refuses = version == SimulationVersion::k3;
    probe.forbidden = "r";
    EXPECT_EQ(answer({{5, 5}, {7, 5}}), refuses ? "refusedNot that rope" : "missed");
    probe.forbidden = "a";
    EXPECT_EQ(answer({{-4, 5}, {0, 5}}), refuses ? "refusedNot a" : "missed");
    EXPECT_EQ(answer({{-4, 5}, {-2, 5}}), "missed");
    EXPECT_EQ(answer({{-4, 5}, {4, 5}}), "cut");
    EXPECT_EQ(probe.strokes.size(), 4U);
  }
}

TEST(StraightStrokes, GoFromTheFirstPointToTheLastAlsoForASwipe) {
  Match match = probed(kTwoBoxes + "limits = { straight_strokes = true, stroke_length = 5 }");
  EXPECT_EQ(slash(match, {{-2, 3}, {7, 5}, {-2, 7}}).strokes.at(0).cuts, 1);
  EXPECT_EQ(the(match, "a").area, 2);
  EXPECT_EQ(stretch(match, {{2, 3}, {7, 5}}, false).outcome, StrokeOutcome::kMissed);
  EXPECT_EQ(stretch(match, {{7, 5}, {2, 7}}, true).cuts, 1);
  EXPECT_EQ(the(match, "b").area, 2);
  EXPECT_EQ(match.game().joints().size(), 1U);
  EXPECT_EQ(slash(match, {{0, 0}, {0, 5.1}}).strokes.at(0).outcome, StrokeOutcome::kTooLong);
  ASSERT_EQ(probe.strokes.size(), 2U);
  EXPECT_EQ(probe.strokes[1].path, (Path{{2, 3}, {2, 7}}));
}

}  // namespace
}  // namespace kerf::scenes
