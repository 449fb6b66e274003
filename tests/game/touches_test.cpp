// What a mode hears of touches and zones, and what it can ask about the world.
#include <gmock/gmock.h>

#include "tests/game/probe.hpp"

namespace kerf::scenes {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

const std::string kThings =
    "shape = [{ name = 'ball', circle = 0.05, bounce = 1 }, { name = 'box', box = [1, 1], bounce = 0 },"
    " { name = 'star', circle = 0.25, sensor = true, gravity_scale = 0 },"
    " { name = 'fork', outline = [[-2, 0], [-1, 0], [-1, 1], [1, 1], [1, 0], [2, 0], [2, 2], [-2, 2]], "
    "bounce = 0 }]\n";

TEST(Touches, ComeOnceForAPairWithThePointAndTheImpulse) {
  Match match = probed(kThings +
                       "gravity = [0, 0]\nplace = [{ name = 'a', shape = 'box', at = [-3, 5], velocity = [4, "
                       "0] }, { name = 'b', shape = 'box', at = [0, 5] }]");
  run(match, 90);
  ASSERT_THAT(probe.heard, ElementsAre("touch a b"));
  EXPECT_NEAR(probe.touches[0].impulse, 2, 0.01);  // Two of 1 kg go on together at 2 m/s.
  EXPECT_LT(length(probe.touches[0].at - Vec2{-0.5, 5}), 0.06);
  EXPECT_LT(length(probe.touches[0].normal - Vec2{1, 0}), 0.001);

  match = probed(kThings + "place = [{ name = 'fork', shape = 'fork', at = [0, 1.25] }]");
  run(match, 120);
  ASSERT_THAT(probe.heard, ElementsAre("wall fork"));
  EXPECT_NEAR(probe.touches[0].impulse, 6 * 5, 2);
  EXPECT_LT(length(probe.touches[0].normal - Vec2{0, -1}), 0.001);
}

TEST(Touches, AreNotToldAgainAfterAResumeWhetherAwakeOrAsleep) {
  for (const Tick before : {5, 200}) {
    Match match = probed(
        kThings +
        "zone = [{ name = 'z', box = [4, 1] }]\nplace = [{ name = 'a', shape = 'box', at = [0, 0.51] },"
        " { name = 'b', shape = 'box', at = [0, 1.52] }, { name = 's', shape = 'star', at = [0, 2.1] }]");
    run(match, before);
    EXPECT_THAT(probe.heard, ElementsAre("touch a b", "wall a", "enter a z", "touch b s"));
    probe.heard.clear();
    resume(match);
    run(match, 5);
    act(match, [](Game& game) { game.push(FragmentId{1}, {0.1, 0}); });
    run(match, 60);
    EXPECT_THAT(probe.heard, IsEmpty()) << before;
  }
}

TEST(Touches, AreNotToldOfTwoHalvesNorToAModeThatDoesNotAsk) {
  const auto arena =
      probed_arena(kThings + "gravity = [0, 0]\nplace = [{ name = 'a', shape = 'box', at = [0, 5] }]");
  Match match = joined(arena);
  slash(match, {{0, 4}, {0, 6}});
  run(match, 30);
  EXPECT_THAT(probe.heard, IsEmpty());
  for (const bool zones : {false, true}) {
    const auto resting = probed_arena(
        kThings +
        "zone = [{ name = 'z', box = [4, 1] }]\nplace = [{ name = 'a', shape = 'box', at = [0, 0.5] }]");
    probe.listening = {.zones = zones};
    joined(resting);
    EXPECT_EQ(probe.heard, zones ? std::vector<std::string>{"enter a z"} : std::vector<std::string>{});
  }
}

TEST(Touches, MayRemoveAndSpawnWithinTheBudgets) {
  Match match = probed(kThings +
                       "limits = { fragments = 3 }\nplace = [{ name = 'a', shape = 'box', at = [0, 5] },"
                       " { name = 's', shape = 'star', at = [0, 4] }, { name = 'b', shape = 'box', at = [0, "
                       "3], anchors = [[0, 0]] }]");
  probe.on_touch = [](Game& game, const Fragment& a, const Fragment&) {
    game.remove(a.info.id);
    for (int i = 0; i < 5; ++i) game.spawn({.at = {3.0 + i, 8}});
  };
  while (probe.heard.empty()) match.step({});
  EXPECT_EQ(match.fragments().size(), 3U);
  EXPECT_TRUE(match.game().named("a").empty());
  EXPECT_EQ(Match::restore(checked(match.arena()), match.save()).hash(), match.saved_hash());
}

TEST(Sensors, NoticeWhatPassesAtAnySpeedAndStopNothing) {
  for (const std::string held : {"", ", anchors = [[0, 0]]", ", path = { spin = 10 }"}) {
    for (int i = 0; i < 50; ++i) {
      Match match =
          probed(kThings +
                 "gravity = [0, 0]\nsides = []\nzone = [{ name = 'z', box = [0.01, 3], at = [3, 5] }]\n"
                 "place = [{ name = 'hit', shape = 'ball', velocity = [60, 0], at = [" +
                 std::to_string(-5 + i / 50.0) +
                 ", 5.2] },"
                 " { name = 'miss', shape = 'ball', velocity = [60, 0], at = [-5, 4.6] }, { name = 's', "
                 // NOLINTNEXTLINE(performance-inefficient-string-concatenation)
                 "shape = 'star', at = [0, 5]" +
                 held + " }]");
      run(match, 10);
      ASSERT_THAT(probe.heard, testing::UnorderedElementsAre("touch hit s", "enter hit z", "exit hit z",
                                                             "enter miss z", "exit miss z"))
          << i << held;
      EXPECT_LT(length(probe.touches[0].at - Vec2{0, 5}), 0.3);
      EXPECT_EQ(the(match, "hit").velocity.linear, (Vec2{60, 0}));
    }
  }
}

TEST(Sensors, NoticeABallThatBouncesOutOfThemWithinOneTickAndALift) {
  for (int i = 0; i < 20; ++i) {
    Match match = probed(kThings +
                         "gravity = [0, 0]\nzone = [{ name = 'z', box = [3, 0.2], at = [0, 0.1] }]\n"
                         "place = [{ name = 'ball', shape = 'ball', velocity = [0, -60], at = [0, " +
                         std::to_string(3 + i / 20.0) + "] }]");
    run(match, 8);
    ASSERT_THAT(probe.heard, testing::Contains("enter ball z")) << i;
  }
  Match match =
      probed(kThings +
             "place = [{ name = 'lift', shape = 'box', at = [0, 2], path = { to = [[0, 8]], seconds = 1 } },"
             " { name = 's', shape = 'star', at = [0, 5], anchors = [[0, 0]] }]");
  run(match, 59);
  EXPECT_THAT(probe.heard, ElementsAre("touch lift s", "touch lift s"));
  EXPECT_EQ(where(match, "s"), (Vec2{0, 5}));
  EXPECT_EQ(slash(match, {{-1, 5}, {1, 5}}).strokes.at(0).outcome, StrokeOutcome::kMissed);
}

const std::string kStillLife =
    kThings +
    "gravity = [0, 0]\nplace = [{ name = 'fork', shape = 'fork', at = [0, 4] },"
    " { name = 'box', shape = 'box', at = [5, 5], angle = 45 }, { name = 's', shape = 'star', at = [3, 5] }]";

TEST(Rays, HitTheFirstOutlineThatTheyEnter) {
  const Match match = probed(kStillLife);
  const Game& game = match.game();
  const RayHit hollow = game.cast_ray({0, 1}, {0, 9}).value();
  EXPECT_EQ(hollow.fragment, FragmentId{1});
  EXPECT_NEAR(hollow.distance, 4, 1e-4);
  EXPECT_LT(length(hollow.normal - Vec2{0, -1}), 1e-6);
  const RayHit past_sensor = game.cast_ray({0, 5.2}, {20, 5.2}).value();
  EXPECT_EQ(past_sensor.fragment, FragmentId{2});
  EXPECT_NEAR(past_sensor.at.x, 5.2 - std::sqrt(0.5), 1e-4);
  EXPECT_LT(length(past_sensor.normal - Vec2{-1, 1} * std::sqrt(0.5)), 1e-6);
  EXPECT_EQ(game.cast_ray({0, 1}, {0, -9})->fragment, FragmentId::kNone);
  EXPECT_FALSE(game.cast_ray({0, 1}, {0, 4.9}));
  EXPECT_THROW(std::ignore = game.cast_ray({NAN, 0}, {}), std::invalid_argument);
}

TEST(Overlaps, GoByOutlinesForRectanglesCirclesAndPolygons) {
  const Match match = probed(kStillLife);
  const Game& game = match.game();
  const auto ids = [](std::initializer_list<std::uint32_t> numbers) {
    std::vector<FragmentId> all;
    for (const std::uint32_t number : numbers) all.push_back(FragmentId{number});
    return all;
  };
  EXPECT_EQ(game.in_rectangle({{-0.9, 3}, {0.9, 4.9}}), ids({}));
  EXPECT_EQ(game.in_rectangle({{-0.1, 5.4}, {0.1, 5.6}}), ids({1}));
  EXPECT_EQ(game.in_rectangle({{-900, -900}, {900, 900}}), ids({1, 2, 3}));
  EXPECT_EQ(game.in_circle({0, 4}, 0.99), ids({}));
  EXPECT_EQ(game.in_circle({0, 4}, 1.01), ids({1}));
  EXPECT_EQ(game.in_circle({5, 5}, 0), ids({2}));
  EXPECT_EQ(game.in_polygon(Path{{1.5, 4.5}, {3, 3}, {5, 5}, {3, 2}}), ids({1, 2}));
}

TEST(Push, ChangesMomentumAndSpinAndAGravityScaleIsInheritedAndSaved) {
  Match match = probed(kThings + "cut_push = 0\nplace = [{ name = 'box', shape = 'box', at = [0, 5] }]");
  act(match, [](Game& game) {
    const Fragment box = game.find(FragmentId{1}).value();
    game.set_gravity_scale(box.info.id, 0);
    game.set_velocity(box.info.id, {});
    game.push(box.info.id, {0.5, 0}, box.pose.position + Vec2{0, 0.5});
  });
  EXPECT_EQ(the(match, "box").velocity.linear, (Vec2{0.5, 0}));
  EXPECT_NEAR(the(match, "box").velocity.spin, -1.5, 1e-5);
  act(match, [](Game& game) { game.set_velocity(FragmentId{1}, {}); });
  slash(match, {{0.2, 4}, {0.2, 6}});
  resume(match);
  run(match, 60);
  EXPECT_EQ(match.game().named("box").size(), 2U);
  EXPECT_NEAR(where(match, "box").y, 5, 0.02);
}

}  // namespace
}  // namespace kerf::scenes
