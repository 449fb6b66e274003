// Circles, ropes, joints and lifts, against what a school book says of them.
#include <gmock/gmock.h>

#include "server/physics/contact_budget.hpp"
#include "tests/game/probe.hpp"

namespace kerf::scenes {
namespace {

constexpr double kPi = std::numbers::pi;
const std::string kBob =
    "shape = [{ name = 'bob', circle = 0.1 }, { name = 'box', box = [1, 1] }, { name = 'rod', box = [2, 0.1] "
    "}]\n";

/// The mean time between the moments at which `value` rises through 0.
double period_of(Match& match, const std::function<double()>& value) {
  std::vector<Tick> rises;
  for (double before = value(); rises.size() < 4 && match.tick() < 3000;) {
    match.step({});
    if (std::exchange(before, value()) < 0 && before >= 0) rises.push_back(match.tick());
  }
  return (rises.at(3) - rises.at(0)) / 3.0 / kTicksPerSecond;
}

/// The furthest that a place gets below a height, in some seconds.
double deepest_dip(Match& match, std::string_view name, double height, Tick seconds) {
  double dip = 0;
  for (Tick i = 0; i < seconds * kTicksPerSecond; ++i) {
    match.step({});
    dip = std::max(dip, height - where(match, name).y);
  }
  return dip;
}

TEST(Circle, RollsDownASlopeFromAnyAngle) {
  for (int degrees = 0; degrees < 360; degrees += 18) {
    Match match = probed(
        "size = [40, 20]\nshape = [{ name = 'disc', circle = 0.4 }]\n"
        "wall = [{ box = [30, 1], at = [0, 5], angle = -5 }]\n"
        "place = [{ name = 'disc', shape = 'disc', at = [0.079, 5.9], angle = " +
        std::to_string(degrees) + " }]");
    run(match, 5 * kTicksPerSecond - 1);
    EXPECT_NEAR(length(where(match, "disc") - Vec2{0.079, 5.9}), 7.3, 0.15) << degrees;
  }
}

TEST(Rope, ThatIsSlackLendsNoWeight) {
  const auto sag = [](const std::string& rope) {
    Match match = probed(
        "shape = [{ name = 'ball', circle = 0.4 }, { name = 'crate', box = [1, 1], density = 100 }]\n"
        "place = [{ name = 'ball', shape = 'ball', at = [0, 6] }, { name = 'crate', shape = 'crate', at = "
        "[3, 0.52] }]\n"
        "joint = [{ kind = 'spring', a = 'ball', b_at = [0, 8] }]\n" +
        rope);
    run(match, 300);
    return 6 - where(match, "ball").y;
  };
  EXPECT_NEAR(sag(""), 0.11, 0.01);
  EXPECT_NEAR(sag("rope = [{ from = 'ball', to = 'crate', length = 9 }]"), 0.11, 0.01);
}

TEST(Motor, ThatIsSlowNeverFallsAsleep) {
  Match match = probed(kBob +
                       "place = [{ name = 'rod', shape = 'rod', at = [0, 5] }]\n"
                       "joint = [{ kind = 'hinge', a = 'rod', motor = { speed = 1.5 } }]");
  run(match, 20 * kTicksPerSecond - 1);
  EXPECT_NEAR(the(match, "rod").pose.angle * 180 / kPi, 30, 0.3);
}

TEST(Circle, KeepsThePolygonsOutlineAndIsAPolygonOnceCutOrGivenSegments) {
  const auto rolled = [](const std::string& more, bool is_cut) {
    Match match = probed(
        "sides = ['floor']\nsize = [99, 9]\ncut_push = 0\nshape = [{ name = 'disc', circle = 0.4" + more +
        " }]\n"
        "place = [{ name = 'disc', shape = 'disc', at = [0, 0.41], velocity = [0.3, 0] }]");
    EXPECT_NEAR(the(match, "disc").area, 16 * 0.16 * std::sin(kPi / 16), 1e-4);
    if (is_cut) slash(match, {{-1, 0.8}, {1, 0.8}});
    run(match, 600);
    return where(match, "disc").x;
  };
  EXPECT_NEAR(rolled("", false), 2, 0.1);  // Sliding turns into rolling at two thirds of the speed.
  EXPECT_LT(rolled("", true), 1);
  EXPECT_LT(rolled(", segments = 32", false), 1);
}

TEST(Pendulum, HasItsPeriodOnARopeAndOnAHinge) {
  Match rope = probed(
      kBob +
      "place = [{ name = 'bob', shape = 'bob', at = [0.3, 5.015] }]\nrope = [{ from = [0, 8], to = 'bob' }]");
  EXPECT_NEAR(period_of(rope, [&] { return where(rope, "bob").x; }), 2 * kPi * std::sqrt(3 / 10.0), 0.02);

  Match rod = probed(kBob +
                     "place = [{ name = 'rod', shape = 'rod', at = [0.087, 5.004], angle = 95 }]\n"
                     "joint = [{ kind = 'hinge', a = 'rod', at = [0, 6] }]");
  EXPECT_NEAR(period_of(rod, [&] { return where(rod, "rod").x; }), 2 * kPi * std::sqrt(2 * 2 / (3 * 10.0)),
              0.02);
}

TEST(Spring, SwingsAtItsFrequencyAndRisesWhenItsLoadIsHalved) {
  Match match = probed(kBob +
                       "place = [{ name = 'box', shape = 'box', at = [0, 5] }]\ncut_push = 0\n"
                       "joint = [{ kind = 'spring', a = 'box', at = [0, 5.5], b_at = [0, 8], frequency = "
                       "0.5, damping = 0.05 }]");
  const double sag = 10 / (kPi * kPi);
  EXPECT_NEAR(period_of(match, [&] { return where(match, "box").y - (5 - sag); }), 2, 0.03);
  run(match, 1800);
  slash(match, {{-1, 5 - sag}, {1, 5 - sag}});
  run(match, 1800);
  EXPECT_NEAR(match.game().joints().at(0).a.y, 5.5 - sag / 2, 0.03);
}

TEST(Rope, Holds100KgWithin3CmAlsoAcrossAResume) {
  Match match = probed(
      "shape = [{ name = 'load', box = [1, 1], density = 100 }]\n"
      "place = [{ name = 'load', shape = 'load', at = [0, 4] }]\n"
      "rope = [{ from = [0, 8], to = 'load', to_at = [0, 0.5] }]");
  EXPECT_DOUBLE_EQ(the(match, "load").mass, 100);
  EXPECT_LT(deepest_dip(match, "load", 4, 1), 0.03);
  resume(match);
  EXPECT_LT(deepest_dip(match, "load", 4, 5), 0.03);
}

TEST(Rope, Holds100KgWithin10CmFromLightPiecesBetweenRopes) {
  for (const int pieces : {1, 3}) {
    for (const char* push : {"0", "0.5"}) {
      std::string places =
          "{ name = 'load', shape = 'load', at = [0, 2], velocity = [" + std::string{push} + ", 0] }";
      std::string ropes;
      std::string from = "from = [0, 8]";
      for (int i = 0; i < pieces; ++i) {
        const std::string name = "'p" + std::to_string(i) + "'";
        places += ", { name = " + name + ", shape = 'piece', at = [0, " + std::to_string(6 - i) + "] }";
        // NOLINTNEXTLINE(performance-inefficient-string-concatenation)
        ropes += "{ " + from + ", to = " + name + ", to_at = [0.02, 0.05] }, ";
        from = "from = " + name + ", from_at = [0, -0.05]";
      }
      Match match = probed(
          "shape = [{ name = 'load', box = [1, 1], density = 100 }, { name = 'piece', box = [0.25, 0.1] }]\n"
          "place = [" +
          // NOLINTNEXTLINE(performance-inefficient-string-concatenation)
          places + "]\nrope = [" + ropes + "{ " + from + ", to = 'load' }]");
      EXPECT_NEAR(the(match, "p0").mass, 0.025, 1e-5);
      EXPECT_LT(deepest_dip(match, "load", 2, 3), 0.1) << pieces << " pieces, pushed at " << push;
      resume(match);
      EXPECT_LT(deepest_dip(match, "load", 2, 10), 0.1) << pieces << " pieces, pushed at " << push;
      EXPECT_LT(std::abs(the(match, "p0").velocity.spin), 3);
    }
  }
}

TEST(Rope, LetsItsLoadFallFreelyWhileSlackEvenPastItsPin) {
  Match match = probed(kBob +
                       "place = [{ name = 'bob', shape = 'bob', at = [0, 8] }]\nrope = [{ from = [0, 6], to "
                       "= 'bob', length = 3 }]");
  run(match, 53);
  EXPECT_NEAR(where(match, "bob").y, 8 - 5 * 0.9 * 0.9, 0.1);
  run(match, 120);
  EXPECT_NEAR(where(match, "bob").y, 3, 0.02);
}

TEST(Hinge, KeepsToItsLimitsAndItsMotorsSpeedAndTorque) {
  const auto degrees_after = [](const std::string& more, Tick ticks) {
    Match match = probed(kBob +
                         "place = [{ name = 'rod', shape = 'rod', at = [1, 5] }]\n"
                         "joint = [{ kind = 'hinge', a = 'rod', at = [0, 5], " +
                         more + " }]");
    run(match, ticks / 2);
    resume(match);
    run(match, ticks / 2 - 1);
    return the(match, "rod").pose.angle * 180 / kPi;
  };
  EXPECT_NEAR(degrees_after("limits = [-30, 10]", 120), -30, 2.5);
  EXPECT_NEAR(degrees_after("motor = { speed = 90, force = 2.1 }", 20), 0, 10);  // Its weight takes 2 N·m.
  EXPECT_LT(degrees_after("motor = { speed = 90, force = 1.5 }", 60), -20);
  EXPECT_NEAR(degrees_after("motor = { speed = 90 }", 120), 180, 0.5);
  EXPECT_NEAR(degrees_after("motor = { speed = 90 }, limits = [0, 200]", 600), 200, 2.5);
}

TEST(Slider, MovesOnlyAlongItsAxisAndWithinItsLimits) {
  Match match = probed(kBob +
                       "place = [{ name = 'box', shape = 'box', at = [0, 6], spin = 90 }]\n"
                       "joint = [{ kind = 'slider', a = 'box', axis = [3, 4], limits = [-2.5, 5] }]");
  run(match, 120);
  EXPECT_LT(length(where(match, "box") - Vec2{-1.5, 4}), 0.02);
  EXPECT_NEAR(the(match, "box").pose.angle, 0, 0.001);
  act(match, [](Game& game) { game.set_motor(JointId{1}, {2.5, 100}); });
  run(match, 59);
  EXPECT_LT(length(where(match, "box") - Vec2{0, 6}), 0.05);
}

TEST(Weld, HoldsThroughHundredsOfTurnsAndAResume) {
  Match match =
      probed(kBob +
             "gravity = [0, 0]\nplace = [{ name = 'a', shape = 'box', at = [0, 5], path = { spin = 700 } },"
             " { name = 'b', shape = 'rod', at = [0, 5], angle = 30 }]\njoint = [{ kind = 'weld', a = 'b', b "
             "= 'a' }]");
  for (int i = 0; i < 3000; ++i) {
    if (i == 2000) resume(match);
    match.step({});
    ASSERT_NEAR(std::remainder(the(match, "b").pose.angle - the(match, "a").pose.angle, 2 * kPi), kPi / 6,
                0.05)
        << i;
    ASSERT_NEAR(the(match, "b").velocity.spin, 700 * kPi / 180, 0.1) << i;
  }
}

TEST(Joint, BreaksJustPastItsForce) {
  for (const std::string joint :
       {"rope = [{ from = [0, 8], to = 'box'", "joint = [{ kind = 'hinge', a = 'box'",
        "joint = [{ kind = 'weld', a = 'box'", "joint = [{ kind = 'slider', a = 'box'"}) {
    for (const auto& [force, breaks] : {std::pair{"9.5", true}, std::pair{"10.5", false}}) {
      // NOLINTNEXTLINE(performance-inefficient-string-concatenation)
      Match match = probed(kBob + "place = [{ name = 'box', shape = 'box', at = [0, 5] }]\n" + joint +
                           ", name = 'j', break_force = " + force + " }]");
      run(match, 30);
      EXPECT_EQ(std::ranges::count(probe.heard, "broken j"), breaks ? 1 : 0) << joint << force;
      EXPECT_EQ(where(match, "box").y < 4.5, breaks) << joint << force;
    }
  }
}

TEST(Lift, KeepsItsTimetableUnderAnyLoadAndAcrossAResume) {
  Match match = probed(
      "size = [40, 30]\nshape = [{ name = 'plank', box = [2, 0.2], density = 0.01 }, { name = 'load', box = "
      "[10, 10], density = 100 }]\n"
      "place = [{ name = 'lift', shape = 'plank', at = [4, 1], path = { to = [[4, 5]], seconds = 4 } },"
      " { name = 'load', shape = 'load', at = [4, 6.11] }]");
  run(match, 59);
  EXPECT_LT(length(where(match, "lift") - Vec2{4, 3}), 1e-4);
  EXPECT_NEAR(where(match, "load").y, 8.11, 0.06);
  resume(match);
  run(match, 10 * 240 + 60);
  EXPECT_LT(length(where(match, "lift") - Vec2{4, 5}), 1e-4);
  run(match, 120);
  EXPECT_LT(length(where(match, "lift") - Vec2{4, 1}), 1e-4);
  EXPECT_NEAR(where(match, "load").y, 6.11, 0.06);
}

TEST(Lift, ShedsSomeOfAGreatManyLoadsAndIsNotEvictedItself) {
  std::string places = "{ name = 'lift', shape = 'plank', at = [0, 1], path = { to = [[0, 2]] } }";
  for (int i = 0; i < 400; ++i)
    places += ", { shape = 'brick', at = [" + std::to_string(i * 0.45 - 90) + ", 1.21] }";
  Match match = probed(
      "size = [200, 9]\nshape = [{ name = 'plank', box = [190, 0.2] }, { name = 'brick', box = [0.2, 0.2] "
      "}]\nplace = [" +
      places + "]");
  run(match, 10);
  EXPECT_EQ(match.game().named("lift").size(), 1U);
  EXPECT_EQ(match.fragments().size(), 1 + budget::kContactsOfOneBody);
}

TEST(Lift, CanLoopAndEase) {
  const auto after = [](const std::string& more, Tick ticks) {
    Match match = probed(
        kBob +
        "place = [{ name = 'box', shape = 'box', at = [0, 1], path = { to = [[3, 1], [3, 5]], seconds = 12" +
        more + " } }]");
    run(match, ticks - 1);
    return where(match, "box");
  };
  EXPECT_LT(length(after(", loop = true", 570) - Vec2{1.5, 3}), 1e-4);
  EXPECT_LT(length(after(", ease = true", 90) - Vec2{7 * 5 / 32.0, 1}), 1e-4);
}

TEST(Lift, DropsAPieceUnlessItHoldsTheOriginOrAnAnchor) {
  Match match = probed(
      "shape = [{ name = 'plank', box = [6, 0.4] }]\n"
      "place = [{ name = 'lift', shape = 'plank', at = [0, 4], anchors = [[2.9, 0]], path = { to = [[0, 8]], "
      "seconds = 8 } }]");
  slash(match, {{-2, 3}, {-2, 5}, {2, 5}, {2, 3}});
  run(match, 118);
  std::vector<double> heights;
  for (const FragmentState& piece : match.fragments())
    heights.push_back(std::round(position_of(piece).y * 10) / 10);
  EXPECT_THAT(heights, testing::UnorderedElementsAre(6, 6, testing::Lt(1)));
}

TEST(Material, ScalesGravityAndDampsSpeedAndSpin) {
  Match match = probed(
      "shape = [{ name = 'slow', box = [1, 1], gravity_scale = 0.1 }, { name = 'up', box = [1, 1], "
      "gravity_scale = -1 },"
      " { name = 'thick', box = [1, 1], gravity_scale = 0, damping = 1, spin_damping = 2 }]\n"
      "place = [{ name = 'slow', shape = 'slow', at = [-4, 8] }, { name = 'up', shape = 'up', at = [-7, 8] },"
      " { name = 'thick', shape = 'thick', at = [0, 5], velocity = [2, 0], spin = 180 }]");
  run(match, 59);
  EXPECT_NEAR(the(match, "slow").velocity.linear.y, -1, 1e-4);
  EXPECT_NEAR(the(match, "thick").velocity.linear.x, 2 / std::exp(1), 0.01);
  EXPECT_NEAR(the(match, "thick").velocity.spin, kPi / std::exp(2), 0.02);
  EXPECT_TRUE(match.game().named("up").empty());  // It has left by the top, and will not come down.
}

TEST(Layers, PassThroughEachOtherAndWallsInSparseAndCrowdedWorlds) {
  for (const int slivers : {0, 60}) {
    std::string crowd;
    for (int i = 0; i < slivers; ++i)
      crowd += ", { shape = 'sliver', angle = 45, at = [30, " + std::to_string(40 + 0.1 * i) + "] }";
    Match match = probed(
        "size = [99, 99]\nshape = [{ name = 'box', box = [1, 1] }, { name = 'ball', circle = 0.5 },"
        " { name = 'ghost', box = [1, 1], passes = ['default', 'grate'] }, { name = 'sliver', box = [20, "
        "0.03], gravity_scale = 0 }]\n"
        "wall = [{ box = [9, 0.2], at = [0, 3], layer = 'grate' }]\n"
        "place = [{ name = 'box', shape = 'box', at = [0, 3.6] }, { name = 'ghost', shape = 'ghost', at = "
        "[0, 6], velocity = [0, -20] },"
        " { name = 'ball', shape = 'ball', at = [3, 8], velocity = [0, -60] }" +
        crowd + "]");
    run(match, 300);
    EXPECT_NEAR(where(match, "box").y, 3.6, 0.03) << slivers;
    EXPECT_NEAR(where(match, "ball").y, 3.6, 0.04) << slivers;
    EXPECT_NEAR(where(match, "ghost").y, 0.5, 0.04) << slivers;
    EXPECT_EQ(std::ranges::count(probe.heard, "touch box ghost"), 0);
  }
}

}  // namespace
}  // namespace kerf::scenes
