#include "server/arenas/loader.hpp"

#include <numbers>
#include <random>
#include <sstream>

#include <gmock/gmock.h>

#include "protocol/codec/message_codec.hpp"
#include "server/arenas/catalog.hpp"
#include "server/cli/arena_command.hpp"
#include "server/game/allowed.hpp"
#include "server/game/arena_format.hpp"
#include "server/game/arena_views.hpp"
#include "server/geometry/measure.hpp"
#include "tests/arenas/arena_folder.hpp"

namespace kerf {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

constexpr std::string_view kSmallArena = R"(mode = "sandbox"
size = [16, 9]             # metres...................
seconds = 60
players = { min = 1, max = 8 }

[[shape]]
name = "plank"
box = [3, 0.5]
colour = "#c08040"

[[place]]
shape = "plank"
at = [0, 2]
)";

constexpr std::string_view kEveryKey = R"(mode = "frenzy"
size = [20, 10]
sides = ["Ceiling", "left"]
gravity = [1, -2]
background = "#123"
seconds = 30.5
lobby_seconds = 3
countdown_seconds = 4
results_seconds = 6
players = { min = 2, max = 12.0 }
cut_push = 1.5
keep_colour = true
swipes = true
lag_compensation = false
limits = { fragments = 99, strokes_per_second = 3, stroke_length = 7, blade_stamina = 9, blade_recovery = 2 }
material.ice = { density = 0.9, friction = 0.01, bounce = 0.2, uncuttable = true }
[[shape]]
name = "frame"
outline = [[0, 0], [0, 3], [3, 3], [3, 0], [0, 0]]
holes = [[[1, 1], [2, 1], [2, 2], [1, 2]]]
material = "ice"
bounce = 0.7
[[shape]]
name = "mine"
circle = 1
segments = 4
bomb = { radius = 5, speed = 6 }
[[place]]
shape = "frame"
at = [1, 2]
angle = 90
velocity = [3, 4]
spin = -180
anchors = [[0.5, 3]]
[[wall]]
box = [2, 1]
at = [5, 1]
angle = 90
colour = "#010203"
friction = 2
bounce = 1
[[zone]]
name = "bin"
box = [2, 2]
at = [-4, 1]
label = "×3"
value = 3
colour = "#040506"
[[spawner]]
shapes = { mine = 1, frame = 2.5 }
rate = 2
rate_per_player = 0.5
x = [-3, 4]
y = 8
velocity_x = [-1, 2]
velocity_y = 5
spin = [0, 360]
angle = 0
needs_room = false
)";

Arena parsed(std::string_view toml) { return parse_arena({"test", "a.toml", toml, {}}); }

std::string refusal_of_text(std::string_view toml) {
  return refusal_from([&] { return parsed(toml); });
}

std::string repeated(std::size_t times, const std::function<std::string(std::size_t)>& text) {
  std::string all;
  for (std::size_t i = 0; i < times; ++i) all += text(i);
  return all;
}

TEST(ArenaLoader, LoadsASmallArenaAndFillsInTheRest) {
  const Arena arena = parsed(kSmallArena);
  ASSERT_EQ(arena.shapes.size(), 1U);
  EXPECT_EQ(area_of(*arena.shapes[0].shape), 1.5);
  EXPECT_EQ(arena.shapes[0].colour, Colour{0xc08040});
  EXPECT_EQ(arena.places.at(0).at, (Vec2{0, 2}));
  EXPECT_EQ(walls_of(arena).size(), 3U);
}

TEST(ArenaLoader, PutsEveryKeyInItsField) {
  constexpr double kPi = std::numbers::pi;
  const Arena a = parsed(kEveryKey);
  EXPECT_EQ(std::tuple(a.mode, a.size, a.gravity, a.background, a.cut_push),
            std::tuple("frenzy", Vec2{20, 10}, Vec2{1, -2}, Colour{0x112233}, 1.5));
  EXPECT_EQ(std::tuple(a.sides.floor, a.sides.left, a.sides.right, a.sides.ceiling),
            std::tuple(false, true, false, true));
  EXPECT_EQ(std::tuple(a.seconds, a.lobby_seconds, a.countdown_seconds, a.results_seconds),
            std::tuple(30.5, 3, 4, 6));
  EXPECT_EQ(std::tuple(a.min_players, a.max_players, a.limits.fragments), std::tuple(2U, 12U, 99U));
  EXPECT_EQ(std::tuple(a.keep_colour, a.swipes, a.lag_compensation), std::tuple(true, true, false));
  EXPECT_EQ(std::tuple(a.limits.strokes_per_second, a.limits.stroke_length), std::tuple(3, 7));
  EXPECT_EQ(std::tuple(a.limits.blade_stamina, a.limits.blade_recovery), std::tuple(9, 2));

  const auto [density, friction, bounce, uncuttable] = a.shapes.at(0).material;
  EXPECT_EQ(std::tuple(density, friction, bounce, uncuttable), std::tuple(0.9, 0.01, 0.7, true));
  EXPECT_EQ(std::tuple(area_of(*a.shapes[0].shape), area_of(*a.shapes.at(1).shape)), std::tuple(8, 2));
  EXPECT_FALSE(a.shapes[0].bomb);
  EXPECT_EQ(std::tuple(a.shapes[1].bomb.value().radius, a.shapes[1].bomb->speed), std::tuple(5, 6));

  const Place& place = a.places.at(0);
  EXPECT_EQ(std::tuple(place.at, place.angle, place.velocity, place.anchors),
            std::tuple(Vec2{1, 2}, kPi / 2, Velocity{{3, 4}, -kPi}, Ring{*to_grid({0.5, 3})}));
  const Wall& wall = a.walls.at(0);
  EXPECT_EQ(std::tuple(wall.shape[0][0], wall.shape[0][2], wall.colour, wall.friction, wall.bounce),
            std::tuple(*to_grid({4.5, 0}), *to_grid({5.5, 2}), Colour{0x010203}, 2, 1));
  const Zone& zone = a.zones.at(0);
  EXPECT_EQ(std::tuple(zone.name, zone.outline[0], zone.label, zone.value, zone.colour),
            std::tuple("bin", *to_grid({-5, 0}), "×3", 3, Colour{0x040506}));
  const Spawner& s = a.spawners.at(0);
  EXPECT_EQ(std::tuple(s.rate, s.rate_per_player, s.area, s.needs_room),
            std::tuple(2, 0.5, Extent{{-3, 8}, {4, 8}}, false));
  EXPECT_EQ(std::tuple(s.velocity_x, s.velocity_y, s.spin, s.angle),
            std::tuple(Range{-1, 2}, Range{5, 5}, Range{0, 2 * kPi}, Range{}));
  EXPECT_EQ(std::tuple(s.shapes.at(0).shape, s.shapes.at(1).shape, s.shapes[1].weight),
            std::tuple(ModelId{1}, ModelId{0}, 2.5));
}

TEST(ArenaLoader, ReadsAFileAsPeopleSaveItJustAsACleanOne) {
  std::string saved = "\xef\xbb\xbf\r\n";
  for (const char c : kSmallArena) saved += c == '\n' ? std::string{"  \r\n"} : std::string(1, c);
  saved.replace(saved.find("sandbox"), 7, "SandBox");
  saved.replace(saved.find("c08040"), 6, "C08040");
  saved.replace(saved.find("60"), 2, "60.0");
  EXPECT_EQ(save_arena(parsed(saved)), save_arena(parsed(kSmallArena)));
}

TEST(ArenaLoader, NamesTheFileLineKeyAndCauseOfEachFault) {
  const std::string plank{kPlankShape};
  const std::string shape = "[[shape]]\nname = 'a'\n";
  const std::string square = "outline = [[0, 0], [2, 0], [2, 2], [0, 2]]\n";
  const std::string place = plank + "[[place]]\nshape = 'plank'\n";
  const std::string spawner = plank + "[[spawner]]\nx = 0\ny = 0\n";
  const std::pair<std::string, std::string> cases[] = {
      {"", "a.toml: there is nothing to cut"},
      {"\nsize = [1,\n= 2", "a.toml:3: Error while parsing"},
      {"\xff\xfem", "a.toml:1: the file is UTF-16"},
      {"\n" + repeated(100'000, [](auto) { return "a."; }) + "a = 1",
       "a.toml:2: a key has more than 16 dots"},
      {"\ngravty = 1", R"(a.toml:2: gravty: unknown key "gravty"; the nearest known one is "gravity")"},
      {R"("a\n\u001b" = 1)", R"(a.toml:1: a??: unknown key "a??")"},
      {plank + "color = 1",
       R"(a.toml:4: shape.color: unknown key "color"; the nearest known one is "colour")"},
      {"mode = 'frenzie'", R"(a.toml:1: mode: unknown mode "frenzie"; the nearest known one is "frenzy")"},
      {"mode = 'frenzy'\n[rules]\nzzz = 1",
       R"(a.toml:3: rules.zzz: unknown frenzy rule "zzz"; the known ones)"},
      {"sides = ['flor']", R"(a.toml:1: sides: unknown side "flor"; the nearest known one is "floor")"},
      {"seconds = '60'", "a.toml:1: seconds: must be a number, not text in quotes"},
      {"seconds = nan", "a.toml:1: seconds: must be from 1 to 86400, not nan"},
      {"size = [\n16,\n-9]", "a.toml:3: size: must be from 1 to 200, not -9"},
      {"size = [1, 2, 3]", "a.toml:1: size: must be two numbers, not 3"},
      {"players.max = 2.5", "a.toml:1: players.max: must be a whole number, not 2.5"},
      {"players = { min = 3, max = 2 }", R"(a.toml:1: players: "min" is more than "max")"},
      {"background = '#12345g'",
       R"(a.toml:1: background: must be a colour such as "#c08040", not "#12345g")"},
      {"[shape]\nname = 'a'", "a.toml:1: shape: must be written in double brackets, as [[shape]]"},
      {"\n[[shape]]\nbox = [1, 1]", R"(a.toml:2: shape: the key "name" is missing)"},
      {plank + plank, R"(a.toml:5: shape.name: another shape is already called "plank")"},
      {shape, R"(a.toml:1: shape: needs one of "box")"},
      {plank + "circle = 1", R"(a.toml:4: shape.circle: cannot go with "box")"},
      {plank + "width = 1", R"(a.toml:4: shape.width: goes only with "sprite")"},
      {plank + "material = 'ice'", R"(a.toml:4: shape.material: unknown material "ice"; there are none)"},
      {shape + "box = [0.04, 0.04]", "a.toml:3: shape.box: is too small or thin"},
      {shape + "box = [5, 0.01]", "a.toml:3: shape.box: is too small or thin"},
      {shape + "outline = [[0, 0], [2, 2], [2, 0], [0, 2]]", "a.toml:3: shape.outline: "},
      {shape + square + "holes = [[[5, 5], [6, 5], [6, 6]]]", "a.toml:4: shape.holes: "},
      {plank + "[[place]]\nshape = 'plonk'", R"(a.toml:5: place.shape: unknown shape "plonk"; the nearest)"},
      {place + "at = [0, 5]\nanchors = [[0, 5]]", R"(a.toml:7: place.anchors: is not on "plank")"},
      {plank + "[[wall]]\nbox = [9, 9]\nat = [199, 0]", "a.toml:5: wall.box: reaches more than 200 m"},
      {plank + "[[zone]]\nname = 'z'\noutline = [[0, 0], [4, 0], [2, 1], [2, 4]]",
       "a.toml:4: zone: must be convex"},
      {spawner + "shapes = []", "a.toml:7: spawner.shapes: names no shape"},
      {spawner + "shapes = ['plank']\nspin = [2, 1]",
       "a.toml:8: spawner.spin: the lower number must come first"},
  };
  for (const auto& [toml, message] : cases) EXPECT_THAT(refusal_of_text(toml), StartsWith(message));
}

TEST(ArenaLoader, BoundsTheVerticesOfAllShapesTogether) {
  const auto discs = [](std::size_t count) {
    return repeated(count, [](std::size_t i) {
      return "[[shape]]\nname = 'd" + std::to_string(i) + "'\ncircle = 1\nsegments = 250\n";
    });
  };
  EXPECT_EQ(refusal_of_text(discs(56)), "it loads");
  EXPECT_THAT(refusal_of_text(discs(56) + "[[wall]]\nbox = [1, 1]"),
              HasSubstr("14004 vertices, and the limit is"));
}

TEST(ArenaLoader, KeepsTheLargestSceneryUnder256KiB) {
  // Triangles are dearest, since each ring has a cost of its own.
  const std::string name(allowed::kNameBytes, 'n');
  const Shape triangle{Ring(3)};
  const std::size_t holes = kMaxArenaVertices / 3 - allowed::kShapes - allowed::kWalls - allowed::kZones + 1;
  Arena arena{.name = name, .mode = name, .sides = {.ceiling = true}};
  arena.shapes.assign(allowed::kShapes, ArenaCatalog{}.find("frenzy")->shapes[0]);
  for (ArenaShape& shape : arena.shapes) {
    shape.name = name;
    shape.shape = std::make_shared<Shape>(triangle);
  }
  arena.walls.assign(allowed::kWalls, {triangle});
  arena.walls[0].shape.resize(1 + holes, triangle[0]);
  arena.zones.assign(allowed::kZones, {.name = name, .outline = triangle[0], .label = name});
  Bytes wire;
  append_message(wire, Welcome{.room = name, .scenery = std::make_shared<Scenery>(scenery_of(arena))});
  EXPECT_LT(wire.size(), 256U * 1024);
  EXPECT_GT(wire.size(), 8 * kMaxArenaVertices);
}

TEST(ArenaLoader, TakesABladesStaminaOnlyWithItsRecovery) {
  const auto with = [](const std::string& limits) {
    return refusal_of_text("limits = { " + limits + " }\n" + std::string{kPlankShape});
  };
  EXPECT_THAT(with("blade_stamina = 9"),
              StartsWith("a.toml:1: limits: has blade_stamina, and so needs blade_recovery"));
  EXPECT_THAT(with("blade_recovery = 9"),
              StartsWith("a.toml:1: limits: has blade_recovery, and so needs blade_stamina"));
  EXPECT_THAT(with("blade_stamina = 9, blade_recovery = 0"), StartsWith("a.toml:1: limits.blade_recovery: "));
  EXPECT_THAT(with("blade_stamina = -1, blade_recovery = 9"), StartsWith("a.toml:1: limits.blade_stamina: "));
  EXPECT_EQ(with("blade_stamina = 0, blade_recovery = 9"), "it loads");
}

TEST(ArenaLoader, RefusesPlacesThatWouldStartOverABudget) {
  const auto spread = [](std::string_view head, std::size_t count, std::size_t gap) {
    return refusal_of_text("size = [200, 200]\n" + std::string{head} + repeated(count, [&](std::size_t i) {
                             return "[[place]]\nshape = 'plank'\nat = [" + std::to_string(i % 20 * gap) +
                                    ", " + std::to_string(5 + i / 20 * gap) + "]\n";
                           }));
  };
  const std::string limited = "limits.fragments = 3\n" + std::string{kPlankShape};
  EXPECT_EQ(spread(limited, 3, 4), "it loads");
  EXPECT_THAT(spread(limited, 4, 4),
              StartsWith("a.toml:15: place: with this, the match starts with 4 fragments"));
  const std::string frame =  // Four parts.
      "[[shape]]\nname = 'plank'\noutline = [[0, 0], [3, 0], [3, 3], [0, 3]]\n"
      "holes = [[[1, 1], [2, 1], [2, 2], [1, 2]]]\n";
  EXPECT_EQ(spread(frame, 200, 4), "it loads");
  EXPECT_THAT(spread(frame, 257, 4), HasSubstr("convex parts, and its limit is 1024"));
  EXPECT_EQ(spread(kPlankShape, 512, 4), "it loads");
  EXPECT_THAT(spread(kPlankShape, 512, 0), HasSubstr("contacts"));
}

TEST(ArenaLoader, AnswersDamagedTextWithAnArenaOrAFaultOnALine) {
  constexpr unsigned kSeed = 11;
  constexpr std::string_view kMarks = "[]{}=,.\"'#\\\n\r -+0199e_:T\xc3\xff";
  std::mt19937 random{kSeed};
  for (int round = 0; round < 3000; ++round) {
    std::string text{kEveryKey};
    for (auto edits = 1 + random() % 3; edits > 0; --edits) {
      text.replace(random() % text.size(), random() % 3, random() % 2, kMarks[random() % kMarks.size()]);
    }
    ASSERT_THAT(refusal_of_text(text), testing::ContainsRegex("^(it loads|a\\.toml:[0-9]+: )"))
        << "seed " << kSeed << ", round " << round;
  }
}

TEST(ArenaCatalog, AddsAFoldersArenasByFileNameAndLetsThemReplaceBuiltInOnes) {
  const ArenaFolder folder;
  for (const char* name : {"Castle_2.TOML", "pile.toml"}) folder.write(name, kSmallArena);
  for (const char* name : {"._pile.toml", "notes.txt"}) folder.write(name, "not an arena");
  const ArenaCatalog catalog{folder.path()};
  std::string names;
  for (const auto& arena : catalog.list()) {
    if (!arena->name.starts_with("puzzle-")) names += arena->name + ' ';
  }
  EXPECT_EQ(names, "castle_2 duel frenzy pile puzzle quarry sandbox ");
  EXPECT_EQ(catalog.find("PILE")->seconds, 60);
  EXPECT_EQ(ArenaCatalog{}.find("pile")->seconds, 600);
  EXPECT_EQ(catalog.find("notes"), nullptr);
  const Sprite sprite = catalog.find("frenzy")->shapes[0].sprite.value();
  EXPECT_EQ(*catalog.files().pictures.at(sprite.hash), *sprite.png);
}

TEST(ArenaCatalog, RefusesAFolderWithAnyBadArena) {
  const auto with = [](const std::string& name, std::string_view text) {
    const ArenaFolder folder;
    folder.write("good.toml", kSmallArena);
    folder.write(name, text);
    return refusal_from([&] { return ArenaCatalog{folder.path()}; });
  };
  EXPECT_THAT(with("bad.toml", "sise = 1"), HasSubstr("/bad.toml:1: sise: unknown key"));
  EXPECT_THAT(with("a<b>.toml", kSmallArena), HasSubstr("is named by its file"));
  EXPECT_THAT(with("GOOD.toml", kSmallArena), HasSubstr("another file also gives the name"));
  EXPECT_THAT(with("dir.toml/file", ""), HasSubstr("not a regular file"));
  std::string padded{kSmallArena};
  padded.resize(kMaxArenaFileBytes, '\n');
  EXPECT_EQ(with("big.toml", padded), "it loads");
  EXPECT_THAT(with("big.toml", padded + '\n'), HasSubstr("too large: 1048577 bytes"));
  EXPECT_THAT(refusal_from([] { return ArenaCatalog{KERF_TEST_DATA "/absent"}; }),
              HasSubstr("cannot be read"));
}

struct CheckRun {
  int status;
  std::string out;
  std::string err;
};

CheckRun run_check(const std::string& file, bool json, const std::string& svg = "") {
  const Command command = arena_check_command();
  *std::get<std::string*>(command.flags.at(0).target) = file;
  *std::get<bool*>(command.flags.at(1).target) = json;
  *std::get<std::string*>(command.flags.at(2).target) = svg;
  std::stringstream in;
  std::stringstream out;
  std::stringstream err;
  Console console{in, out, err};
  const int status = command.run(console);
  return {status, out.str(), err.str()};
}

TEST(ArenaCheck, PrintsTheShapesOrTheFault) {
  const ArenaFolder folder;
  folder.write("a.toml", kSmallArena);
  folder.write("b.toml", "\nsise = 1");
  const CheckRun good = run_check(folder.path() / "a.toml", true);
  EXPECT_EQ(good.status, kExitOk);
  EXPECT_THAT(good.out, StartsWith(R"({"shapes":[{"name":"plank","area":1.5,"vertices":4,"holes":0,)"));
  EXPECT_THAT(run_check(folder.path() / "a.toml", false).out,
              testing::ContainsRegex("1.5000 +4 +0 +1 +1 +plank"));
  const CheckRun bad = run_check(folder.path() / "b.toml", true);
  EXPECT_EQ(bad.status, kExitRefused);
  EXPECT_THAT(bad.err, HasSubstr("b.toml:2: sise: unknown key"));
  EXPECT_THAT(bad.out, HasSubstr(R"("line":2,"key":"sise")"));
}

TEST(ArenaCheck, DrawsNamesAsTextAndNeverOverTheArenaItself) {
  const ArenaFolder folder;
  folder.write("a.toml", "[[shape]]\nname = '<b>&'\ncircle = 1");
  const std::string file = folder.path() / "a.toml";
  EXPECT_THROW(run_check(file, false, file), std::invalid_argument);
  EXPECT_THROW(run_check(file, false, folder.path() / "absent/a.svg"), std::system_error);
  ASSERT_EQ(run_check(file, false, folder.path() / "a.svg").status, kExitOk);
  std::stringstream svg;
  svg << std::ifstream{folder.path() / "a.svg"}.rdbuf();
  EXPECT_THAT(svg.str(), HasSubstr(">&lt;b&gt;&amp;</text>"));
}

}  // namespace
}  // namespace kerf
