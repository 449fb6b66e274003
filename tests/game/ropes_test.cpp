// Cutting ropes, and how the ends of joints follow pieces.
#include <gmock/gmock.h>

#include "tests/game/probe.hpp"

namespace kerf::scenes {
namespace {

using testing::ElementsAre;

const std::string kHanging =
    "cut_push = 0\nshape = [{ name = 'box', box = [2, 2] }]\nplace = [{ name = 'box', shape = 'box', at = "
    "[0, 3] }]\n";

StrokeOutcome outcome_of(Match& match, const Path& path) { return slash(match, path).strokes.at(0).outcome; }

TEST(RopeCurve, IsStraightWhenTautAndElseSagsWithGravityToItsLength) {
  EXPECT_EQ(rope_curve({0, 0}, {4, 0}, 4.005, {0, -10})[8], (Vec2{2, 0}));
  for (const Vec2 to : {Vec2{4, 0}, Vec2{1, -3}, Vec2{0, -3}, Vec2{}}) {
    const std::vector<Vec2> curve = rope_curve({}, to, 5, {0, -10});
    double total = 0;
    for (std::size_t i = 1; i < curve.size(); ++i) total += length(curve[i] - curve[i - 1]);
    EXPECT_NEAR(total, 4.99, 0.002);
    EXPECT_EQ(curve.back(), to);
    EXPECT_LT(curve[8].y, to.y / 2);
  }
  EXPECT_GT(rope_curve({0, 0}, {4, 0}, 5, {0, 3})[8].y, 1);
}

TEST(Ropes, AreCutByAStrokeAcrossThemAndLetASleepingLoadFall) {
  Match match = probed(kHanging + "rope = [{ name = 'r', from = [0, 8], to = 'box', to_at = [0, 1] }]");
  run(match, 90);
  ASSERT_TRUE(match.fragments()[0].pose.asleep);
  EXPECT_EQ(outcome_of(match, {{-1, 6}, {-0.01, 6}}), StrokeOutcome::kMissed);
  EXPECT_EQ(outcome_of(match, {{-1, 8.1}, {1, 8.1}}), StrokeOutcome::kMissed);
  const TickReport& report = slash(match, {{-1, 6}, {1, 6}}, 2);
  EXPECT_EQ(std::tuple(report.strokes[0].outcome, report.strokes[0].cuts, report.strokes[0].ropes),
            std::tuple(StrokeOutcome::kCut, 0, 1));
  const JointGone gone = report.attachments.gone.at(0);
  EXPECT_EQ(std::tuple(gone.reason, gone.cut_by, gone.at),
            std::tuple(JointEnding::kCut, PlayerId{2}, *to_grid({0, 6})));
  EXPECT_THAT(probe.heard, ElementsAre("cut r"));
  run(match, 60);
  EXPECT_NEAR(where(match, "box").y, 1, 0.05);
}

TEST(Ropes, AreCutWhereTheyHangAndNotIfUncuttable) {
  Match match = probed(kHanging +
                       "rope = [{ from = [2, 8], to = [6, 8], length = 6 }, { from = [-6, 8], to = [-2, 8], "
                       "uncuttable = true }]");
  EXPECT_EQ(outcome_of(match, {{-4, 7}, {-4, 9}}), StrokeOutcome::kMissed);
  EXPECT_EQ(outcome_of(match, {{4, 7}, {4, 9}}), StrokeOutcome::kMissed);
  EXPECT_EQ(outcome_of(match, {{4, 5.5}, {4, 6.5}}), StrokeOutcome::kCut);
}

const std::string kSwinging =
    "shape = [{ name = 'bob', box = [0.6, 0.6] }]\nrope = [{ from = [0, 8], to = 'bob', to_at = [0, 0.3] }]\n"
    "place = [{ name = 'bob', shape = 'bob', at = [0, 3], velocity = [8, 0] }]\n";

TEST(Ropes, AreCutAsThePlayerSawThemEvenIfTheirLoadWasCutSince) {
  for (const bool compensates : {true, false}) {
    Match match = probed(kSwinging + (compensates ? "" : "lag_compensation = false"));
    match.step({});
    StrokeInput late = stroke(match, {{0, 4}, {0.5, 4}});
    run(match, 8);
    const Vec2 bob = where(match, "bob");
    ASSERT_EQ(slash(match, {bob + Vec2{-1, -0.15}, bob + Vec2{1, -0.15}}, 2).strokes.at(0).cuts, 1);
    run(match, 8);
    EXPECT_EQ(match.step({.strokes = {late}}).strokes.at(0).ropes, compensates ? 1 : 0);
  }
}

TEST(Ropes, AreCutWhenTheySwingThroughABladeAtRest) {
  Match match = probed(kSwinging);
  int ropes = 0;
  for (int i = 0; i < 5; ++i) {
    StrokeInput rest = stroke(match, {{1, 5}, {1, 5}});
    rest.swipe = 1;
    ropes += match.step({.strokes = {rest}}).strokes.at(0).ropes;
    run(match, 5);
    EXPECT_EQ(ropes, i >= 2 ? 1 : 0) << i;
  }
}

TEST(Joints, FollowThePieceThatHoldsThemThroughManyCutsAndGoWithDebris) {
  Match match = probed(kHanging + "rope = [{ name = 'r', from = [0, 8], to = 'box', to_at = [0, 1] }]");
  for (const double height : {2.4, 3.0, 3.5, 3.8}) {
    const Attachments moved = slash(match, {{-2, height}, {2, height}}).attachments;
    const Fragment holder = match.game().find(moved.joints.at(0).b.fragment).value();
    EXPECT_NEAR(holder.area, 2 * (4 - height), 0.03);
    run(match, 60);
    resume(match);
    EXPECT_NEAR(match.game().joints().at(0).b.y, 4, 0.01);
  }
  // A notch under the knot, whose ends stay on either side of the rope.
  EXPECT_EQ(slash(match, {{-0.04, 4.02}, {0, 3.97}, {0.04, 4.02}}).attachments.gone.at(0).reason,
            JointEnding::kRemoved);
  EXPECT_TRUE(match.game().joints().empty());
}

TEST(Joints, GoToTheLargerPieceFromOnTheCutAndToTheNearestFromAHole) {
  const auto holder_after = [](const std::string& shape, const Path& path) {
    Match match = probed("gravity = [0, 0]\nshape = [{ name = 's', " + shape +
                         " }]\nplace = [{ name = 's', shape = 's', at = [0, 4] }]\n"
                         "joint = [{ kind = 'hinge', a = 's', at = [0, 4] }]");
    slash(match, path);
    return match.game().find(match.game().joints().at(0).info.a.fragment)->area;
  };
  EXPECT_EQ(holder_after("outline = [[-1, -1], [3, -1], [3, 1], [-1, 1]]", {{0, 2}, {0, 6}}), 6);
  EXPECT_NEAR(holder_after("outline = [[-3, -1], [1, -1], [1, 1], [-3, 1]], holes = [[[-1, -0.5], [0.25, "
                           "-0.5], [0.25, 0.5], [-1, 0.5]]]",
                           {{0.125, 2}, {0.125, 6}}),
              1.625, 0.01);
}

TEST(Joints, KeepTheirFragmentsFromEvictionAndFromStraying) {
  Match match = probed(
      "sides = []\nlimits = { fragments = 4 }\nshape = [{ name = 'small', box = [0.2, 0.2] }, { name = "
      "'big', box = [2, 2], gravity_scale = 0 }]\n"
      "place = [{ name = 'tied', shape = 'small', at = [-5, 1] }, { shape = 'big', at = [4, 4] }, { name = "
      "'a', shape = 'small', at = [0, 8] },"
      " { name = 'b', shape = 'small', at = [1, 8] }]\nrope = [{ from = [-5, 2], to = 'tied', length = 9 }, "
      "{ from = 'a', to = 'b' }]");
  slash(match, {{4.5, 2}, {4.5, 6}});
  EXPECT_EQ(match.ledger().debris, 1);
  run(match, 120);
  EXPECT_NEAR(where(match, "tied").y, -7, 0.02);
  EXPECT_EQ(match.game().joints().size(), 1U);  // The pair that nothing held has fallen out.
}

TEST(Joints, AreMadeAndRemovedByAModeUpToTheLimitAndComeBackWithAReset) {
  Match match = probed(kHanging + "rope = [{ name = 'own', from = [0, 8], to = 'box' }]");
  act(match, [](Game& game) {
    const FragmentId post = game.spawn({.at = {5, 8}, .name = "post", .anchors = {{0, 0}}});
    const FragmentId load = game.spawn({.at = {5, 4}, .name = "load"});
    EXPECT_EQ(game.add_joint({.a_at = {5, 7}, .b_at = {5, 5}, .length = 1}, post, load), JointId{2});
    EXPECT_EQ(game.add_joint({}, load, load), JointId::kNone);
    EXPECT_EQ(game.add_joint({}, FragmentId{99}), JointId::kNone);
    EXPECT_THROW(game.add_joint({.a_at = {NAN, 0}}, load), std::invalid_argument);
    EXPECT_THROW(game.add_joint({.motor = Motor{}}, load), std::invalid_argument);
  });
  run(match, 60);
  EXPECT_NEAR(where(match, "load").y, 4, 0.01);
  EXPECT_EQ(match.attachments().anchors.size(), 1U);
  const TickReport& report = act(match, [](Game& game) {
    game.remove_joint(JointId{2});
    for (std::size_t i = 1; i < kMaxJoints; ++i)
      EXPECT_NE(game.add_joint({}, FragmentId::kNone), JointId::kNone);
    EXPECT_EQ(game.add_joint({}, FragmentId::kNone), JointId::kNone);
  });
  EXPECT_EQ(report.attachments.joints.size(), kMaxJoints - 1);
  run(match, 60);
  EXPECT_LT(where(match, "load").y, 2);
  act(match, [](Game& game) { game.reset_fragments(); });
  ASSERT_EQ(match.game().joints().size(), 1U);
  EXPECT_EQ(match.game().joints()[0].info.b.fragment, the(match, "box").info.id);
}

TEST(Joints, TearWhenALiftPullsThemApart) {
  Match match = probed(
      "size = [40, 30]\nshape = [{ name = 'box', box = [1, 1] }]\n"
      "place = [{ name = 'lift', shape = 'box', at = [0, 4], path = { to = [[0, 24]], seconds = 8 } }]\n"
      "rope = [{ name = 'r', from = [0, 1], to = 'lift' }]");
  run(match, 60);
  EXPECT_THAT(probe.heard, ElementsAre("broken r"));
}

}  // namespace
}  // namespace kerf::scenes
