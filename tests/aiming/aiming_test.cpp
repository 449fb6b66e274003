// Aiming and rewinding by themselves, as a client that predicts its cuts would call them.
#include <numbers>

#include <gmock/gmock.h>

#include "server/aiming/aim.hpp"
#include "server/aiming/rewind.hpp"

namespace kerf {
namespace {

using testing::ElementsAre;

Point at(double x, double y) { return nearest_on_grid({x, y}); }

/// Starts at the origin at tick 10, and moves right by a quarter of a metre in each tick, up to tick 30.
PoseHistory flying_right() {
  PoseHistory history;
  history.start(10, {}, to_wire(Velocity{{15, 0}}));
  for (Tick tick = 10; tick <= 30; tick += 2) history.add(tick, to_wire(Pose{{0.25 * (tick - 10), 0}}));
  return history;
}

TEST(Rewind, KeepsAMomentWithinTheLimitAndTheHistory) {
  const Moment within{Moment::of(90).value + 7};
  EXPECT_EQ(rewound_moment(within, 0, 100), within);
  EXPECT_EQ(rewound_moment(Moment::of(75), 0, 100), Moment::of(76));
  EXPECT_EQ(rewound_moment(Moment::of(101), 0, 100), Moment::of(100));
  EXPECT_EQ(rewound_moment(within, 95, 100), Moment::of(95));
  EXPECT_EQ(rewound_moment({-5000}, 0, 3), Moment::of(0));
  EXPECT_EQ(rewound_moment(within, 0, 100, 0), Moment::of(100));
}

TEST(Rewind, GivesThePoseBetweenTwoSnapshots) {
  EXPECT_EQ(flying_right().at(Moment::of(15)).position, (Vec2{1.25, 0}));
}

TEST(Rewind, RulesOutOnlyWhatAFragmentCannotHaveReached) {
  const PoseHistory history = flying_right();
  const Rect near_the_start = rect_about({-0.9, 0}, 0.01);
  EXPECT_TRUE(history.may_reach(near_the_start, 1, Moment::of(10), Moment::of(30)));
  EXPECT_FALSE(history.may_reach(near_the_start, 1, Moment::of(11), Moment::of(30)));
}

TEST(Aim, TakesAStrokeIntoTheFrameOfATurnedFragment) {
  const std::array points{at(5, 1), at(5, 4)};
  const auto pose_at = [](Moment) { return Pose{{5, 2}, std::numbers::pi / 2}; };
  std::vector<Point> path;
  ASSERT_TRUE(aim_stroke({points, {}, {}}, at(10, 10), 1, pose_at, path));
  EXPECT_THAT(path, ElementsAre(at(9, 10), at(12, 10)));
}

TEST(Aim, DrawsALineOnWhatFliesThroughABladeAtRest) {
  const PoseHistory history = flying_right();
  const auto pose_at = [&](Moment moment) { return history.at(moment); };
  const std::array points{at(2, 0.5), at(2, 0.5), at(2, 0.5)};
  std::vector<Point> path;
  EXPECT_FALSE(aim_stroke({points, Moment::of(26), Moment::of(26)}, {}, 1, pose_at, path));
  ASSERT_TRUE(aim_stroke({points, Moment::of(10), Moment::of(26)}, {}, 1, pose_at, path));
  EXPECT_THAT(path, ElementsAre(at(2, 0.5), at(0, 0.5), at(-2, 0.5)));
}

}  // namespace
}  // namespace kerf
