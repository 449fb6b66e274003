// The keys for ropes, joints, paths and layers, and the hints for keys that are not known.
#include <gmock/gmock.h>

#include "server/arenas/arena_svg.hpp"
#include "server/game/arena_format.hpp"
#include "tests/arenas/arena_folder.hpp"

namespace kerf {
namespace {

// Lines 1 to 3. What a test adds is on line 4.
const std::string kTwoPlaces =
    "shape = [{ name = 'bar', box = [2, 0.4] }, { name = 'ring', outline = [[-1, -1], [1, -1], [0, 1]], "
    "holes = [[[-0.2, -0.2], [0.2, -0.2], [0, 0.2]]] }]\n"
    "place = [{ name = 'a', shape = 'bar', at = [1, 5], angle = 90 },\n"
    " { name = 'b', shape = 'ring', at = [1, 6] }]\n";

Arena arena_from(const std::string& toml) { return parse_arena({"test", "a.toml", toml}); }

TEST(Mechanics, EveryKeyReachesItsFieldAndIsStored) {
  const Arena loaded = arena_from(kTwoPlaces + R"(
rope = [{ name = "r", from = [1, 8], to = "a", to_at = [0.5, 0], length = 3, break_force = 7, uncuttable = true, colour = "#123" }]
joint = [{ kind = "Hinge", a = "a", b = "b", at = [1, 6], limits = [-90, 45], motor = { speed = 180, force = 3 }, collide = true },
         { kind = "spring", a = "b", b_at = [4, 6], length = 2, frequency = 3, damping = 0.5, limits = [1, 4] },
         { kind = "slider", a = "a", axis = [0, 2], limits = [-1, 2], motor = { speed = 2 } }])");
  const Arena arena = load_arena(save_arena(loaded));
  EXPECT_EQ(save_arena(arena), save_arena(loaded));
  const auto& [rope, from, to] = arena.joints.at(0);
  EXPECT_EQ(std::tuple(from, to, rope.name, rope.length, rope.break_force, rope.uncuttable, rope.colour),
            std::tuple(std::optional<std::uint32_t>{}, std::optional{0U}, "r", std::optional{3.0}, 7.0, true,
                       Colour{0x112233}));
  EXPECT_LT(length(rope.b_at - Vec2{1, 5.5}), 1e-9);
  const Joint& hinge = arena.joints.at(1).joint;
  EXPECT_EQ(std::tuple(hinge.kind, hinge.collide, hinge.motor->force),
            std::tuple(JointKind::kHinge, std::optional{true}, 3.0));
  EXPECT_NEAR(hinge.limits->low, -1.5708, 1e-4);
  EXPECT_NEAR(hinge.motor->speed, 3.1416, 1e-4);
  const Joint& spring = arena.joints.at(2).joint;
  EXPECT_EQ(std::tuple(spring.a_at, spring.b_at, spring.frequency, spring.damping, *spring.limits),
            std::tuple(Vec2{1, 6}, Vec2{4, 6}, 3.0, 0.5, Range{1, 4}));
  const Joint& slider = arena.joints.at(3).joint;
  EXPECT_EQ(std::tuple(slider.axis, *slider.limits, slider.motor->speed),
            std::tuple(Vec2{0, 2}, Range{-1, 2}, 2.0));
  for (const char* kind : {"class='rope'", "class='hinge'", "class='spring'", "class='slider'"})
    EXPECT_THAT(arena_svg(arena), testing::HasSubstr(kind));
}

TEST(Mechanics, ShapesWallsAndPathsAreStoredWithAllTheirKeys) {
  const Arena arena = load_arena(save_arena(arena_from(R"(
limits = { straight_strokes = true }
material.air = { sensor = true, gravity_scale = -2, damping = 3, spin_damping = 4, layer = "air", passes = "wall" }
shape = [{ name = "s", circle = 0.4, material = "air" }, { name = "t", circle = 0.4, segments = 32, sensor = true, uncuttable = false }]
place = [{ name = "p", shape = "s", at = [0, 1], path = { to = [[1, 2]], seconds = 5, loop = true, ease = true, spin = 180 } }]
wall = [{ circle = 2, passes = ["air"] }])")));
  const Material& air = arena.shapes[0].material;
  EXPECT_EQ(std::tuple(air.sensor, air.uncuttable, air.gravity_scale, air.damping, air.spin_damping,
                       +air.layers.own, +air.layers.passes),
            std::tuple(true, true, -2.0, 3.0, 4.0, 2, 2));
  EXPECT_FALSE(arena.shapes[1].material.uncuttable);
  EXPECT_EQ(std::tuple(arena.shapes[0].circle, arena.shapes[1].circle, arena.walls[0].circle),
            std::tuple(0.4, 0.0, 2.0));
  EXPECT_EQ(*arena.shapes[0].shape, *arena.shapes[1].shape);
  EXPECT_EQ(std::pair(+arena.walls[0].layers.own, +arena.walls[0].layers.passes), std::pair(1, 4));
  const MovingPath& path = arena.places[0].path.value();
  EXPECT_EQ(std::tuple(arena.places[0].name, path.to.at(0), path.seconds, path.loop, path.ease),
            std::tuple("p", Vec2{1, 2}, 5.0, true, true));
  EXPECT_NEAR(path.spin, 3.1416, 1e-4);
  EXPECT_TRUE(arena.limits.straight_strokes);
}

TEST(Mechanics, APointThatIsLeftOutMustBeOnItsShapeToo) {
  const auto with = [](const std::string& toml) {
    return refusal_from([&] {
      return arena_from(
          "shape = [{ name = 'bar', box = [3, 1] }, { name = 'aside', outline = [[5, 0], [6, 0], [6, 1]] }]\n"
          "place = [{ name = 'a', shape = 'bar', at = [0, 4] }, { name = 'b', shape = 'bar', at = [3, 4] },"
          " { name = 'c', shape = 'aside', at = [0, 1] }]\n" +
          toml);
    });
  };
  EXPECT_EQ(
      with("joint = [{ kind = 'hinge', a = 'a', b = 'b' }]"),
      R"(a.toml:3: joint.b: with no "at", the point is the origin of "a", at [0, 4], which is not on "b"; give "at")");
  EXPECT_THAT(with("joint = [{ kind = 'hinge', a = 'c' }]"),
              testing::HasSubstr(R"(3: joint.a: with no "at")"));
  EXPECT_THAT(with("joint = [{ kind = 'spring', a = 'a', b = 'c' }]"),
              testing::HasSubstr(R"(3: joint.b: with no "b_at")"));
  EXPECT_THAT(with("rope = [{ from = [0, 8], to = 'c' }]"),
              testing::HasSubstr(R"(3: rope.to: with no "to_at")"));
  EXPECT_EQ(with("joint = [{ kind = 'hinge', a = 'a' }, { kind = 'weld', a = 'a', b = 'b' }]"), "it loads");
}

TEST(Mechanics, ARopeThatEndsOutsideTheWorldGetsItsLineAndKey) {
  const auto tied_at = [](const std::string& x) {
    return refusal_from([&] {
      return arena_from(
          "shape = [{ name = 's', box = [100, 1] }]\nplace = [{ name = 'c', shape = 's', at = [190, 4] }]\n"
          "rope = [{ from = [0, 8], to = 'c', to_at = [" +
          x + ", 0] }]");
    });
  };
  EXPECT_EQ(tied_at("10"), "it loads");
  EXPECT_THAT(tied_at("40"), testing::StartsWith("a.toml:3: rope.to_at: is at [230, 4] in the world"));
}

TEST(Mechanics, AStartThatLosesFragmentsToABudgetLoadsWithAWarning) {
  const auto warnings_with = [](int boxes) {
    std::string toml =
        "shape = [{ name = 'water', box = [15, 8], sensor = true, gravity_scale = 0 },"
        " { name = 'k', box = [0.2, 0.2], gravity_scale = 0 }]\nplace = [{ shape = 'water', at = [0, 4.5] "
        "},\n";
    for (int i = 0; i < boxes; ++i) {
      const int row = i / 25;
      toml += "{ shape = 'k', at = [" + std::to_string(i % 25 * 0.5 - 6) + ", " +
              std::to_string(1 + row * 0.5) + "] },\n";
    }
    toml += "]";
    std::vector<SettingFault> warnings;
    (void)parse_arena({"test", "a.toml", toml, {}, &warnings});
    return warnings;
  };
  EXPECT_TRUE(warnings_with(320).empty());
  const std::vector<SettingFault> warnings = warnings_with(330);
  ASSERT_EQ(warnings.size(), 1U);
  EXPECT_THAT(warnings[0].text(),
              testing::StartsWith("a.toml:3: place: the match's start loses 10 of the 331 placed"));
}

TEST(Mechanics, BadInputGetsItsLineKeyAndCause) {
  std::string many = "rope = [";
  for (std::size_t i = 0; i < kMaxJoints; ++i) many += "{ from = [0, 8], to = 'a' },";
  many += "]\n";
  const std::pair<std::string, std::string> cases[] = {
      {"rope = [{ from = [0, 8], to = 'candy' }]",
       R"(4: rope.to: unknown place "candy"; the known ones are a, b)"},
      {"rope = [{ from = [0, 8], to = 'bar' }]",
       R"(4: rope.to: "bar" is a shape, and no [[place]] has that name)"},
      {"rope = [{ from = [0, 8] }]", R"(4: rope: the key "to" is missing)"},
      {"rope = [{ from = 'a', to = 'a' }]", "4: rope.to: is the same place"},
      {"rope = [{ from = [1, 8], to = 'a', length = 2 }]",
       "4: rope.length: is too short: the ends start 3 m apart"},
      {"rope = [{ from = [1, 8], to = 'a', to_at = [1, 5] }]",
       R"(4: rope.to_at: is not on "a"; it is in the shape's own)"},
      {"rope = [{ from = [1, 8], from_at = [0, 0], to = 'a' }]",
       "4: rope.from_at: goes only with a place's name"},
      {"joint = [{ kind = 'hinge', a = 'a', at = [2, 5] }]",
       R"(4: joint.at: is not on "a", which is at [1, 5])"},
      {"joint = [{ kind = 'hinge', a = 'b', at = [1.9, 6.9] }]", R"(4: joint.at: is not on "b")"},
      {"joint = [{ kind = 'weld', a = 'a', b = 'b', at = [1, 4] }]", R"(4: joint.at: is not on "b")"},
      {"joint = [{ kind = 'hing', a = 'a' }]",
       R"(4: joint.kind: unknown kind "hing"; the nearest known one is "hinge")"},
      {"joint = [{ kind = 'weld', a = 'a', motor = { speed = 1 } }]",
       "4: joint.motor: does not go with a weld"},
      {"joint = [{ kind = 'hinge', a = 'a', limits = [10, 20] }]", "4: joint.limits: must include 0"},
      {"joint = [{ kind = 'hinge', a = 'a', limits = [-180, 180] }]",
       "4: joint.limits: must be at most 350 degrees apart"},
      {"joint = [{ kind = 'slider', a = 'a', axis = [0, 0] }]", "4: joint.axis: must point somewhere"},
      {"joint = [{ name = 'j', kind = 'weld', a = 'a' }, { name = 'j', kind = 'weld', a = 'b' }]",
       "4: joint.name: another rope or joint"},
      {many + "joint = [{ kind = 'weld', a = 'a' }]", "5: joint: there are more than 128 ropes and joints"},
      {"wall = [{ box = [1, 1], passes = ['walls'] }]",
       R"(4: wall.passes: unknown layer "walls"; the nearest known one is "wall")"},
      {"swipes = true\nlimits = { straight_strokes = true }",
       "5: limits.straight_strokes: cannot go with swipes"},
      {"note = 1", R"(4: note: unknown key "note"; the known ones are mode, size,)"},
      {"ropes = []", R"(4: ropes: unknown key "ropes"; the nearest known one is "rope")"},
      {"sied = 1", R"(4: sied: unknown key "sied"; the known ones)"},
      {"szie = 1", R"(4: szie: unknown key "szie"; the nearest known one is "size")"},
      {"[[wall]]\nbox = [1, 1]\ngravity = [0, 1]",
       R"(6: wall.gravity: unknown key "gravity" here; it is the arena's own)"}};
  for (const auto& [toml, message] : cases) {
    EXPECT_THAT(refusal_from([&, text = toml] { return arena_from(kTwoPlaces + text); }),
                testing::StartsWith("a.toml:" + message));
  }
  EXPECT_EQ(refusal_from([&] { return arena_from(kTwoPlaces + many); }), "it loads");
  const auto with_places = [](const std::string& places) {
    return refusal_from(
        [&] { return arena_from("shape = [{ name = 's', box = [1, 1] }]\nplace = [" + places + "]"); });
  };
  EXPECT_EQ(
      with_places("{ name = 'p', shape = 's', at = [0, 1] },\n{ name = 'p', shape = 's', at = [0, 3] }"),
      R"(a.toml:3: place.name: another place is already called "p")");
  EXPECT_THAT(with_places("{ shape = 's', at = [0, 1], path = { to = [[31, 1]], seconds = 1 } }"),
              testing::HasSubstr("place.path: reaches 62 m/s"));
  EXPECT_THAT(with_places("{ shape = 's', at = [0, 1], path = { to = [4, 5] } }"),
              testing::HasSubstr("place.path.to: must be a list of points"));
}

}  // namespace
}  // namespace kerf
