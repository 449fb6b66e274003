// The map that Tiled itself saved. Its tiles are 32 pixels, so (x, y) there is (x / 32 - 8, 10 - y / 32)
// here.
#include <algorithm>
#include <numbers>

#include <gmock/gmock.h>

#include "tests/tiled/map_folder.hpp"

namespace kerf::tiled {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

MATCHER_P2(is_at, x, y, "") {
  *result_listener << "it is at " << arg.x << ", " << arg.y;
  return length(arg - Vec2{static_cast<double>(x), static_cast<double>(y)}) < 0.003;
}

class SavedMap : public testing::Test {
 protected:
  void SetUp() override {
    result = import_map({kSavedMaps / "level.tmx"});
    ASSERT_EQ(result.error, "");
    folder.write("level.toml", result.toml);
    arena = read_arena_file(folder.path() / "level.toml", "level");
  }

  const Place& place(const std::string& name) const {
    return arena.places.at(std::ranges::find(arena.places, name, &Place::name) - arena.places.begin());
  }
  const ArenaShape& shape(const std::string& name) const { return arena.shapes.at(raw(place(name).shape)); }
  double degrees(const std::string& name) const { return place(name).angle * 180 / std::numbers::pi; }
  std::string name_at(std::optional<std::uint32_t> index) const {
    return index ? arena.places.at(*index).name : "the world";
  }

  MapFolder folder;
  ImportResult result;
  Arena arena;
};

TEST_F(SavedMap, IsTheSameInJsonAndInXml) {
  const ImportResult json = import_map({kSavedMaps / "level.tmj"});
  EXPECT_EQ(json.toml, result.toml);
  EXPECT_EQ(json.notes, result.notes);
}

TEST_F(SavedMap, GivesTheArenaItsSizeAndProperties) {
  EXPECT_THAT(arena.size, is_at(16, 10));
  EXPECT_THAT(arena.gravity, is_at(0, -8));
  EXPECT_EQ(arena.seconds, 90);
  EXPECT_EQ(arena.max_players, 4U);
  EXPECT_EQ(arena.background, Colour{0x203040});
  EXPECT_TRUE(arena.sides.left && !arena.sides.right);
  EXPECT_THAT(result.toml, HasSubstr("backdrop = \"art/sky.png\"\n"));
}

TEST_F(SavedMap, TurnsEachObjectAboutThePointThatTiledDoes) {
  EXPECT_THAT(place("crate").at, is_at(-6.5, 1.5));
  EXPECT_THAT(place("post").at, is_at(-3.25, 3));
  EXPECT_NEAR(degrees("post"), -90, 1e-6);
  EXPECT_THAT(place("egg").at, is_at(-1.384, 8.067));
  EXPECT_THAT(place("wedge").at, is_at(5.232, 8.866));  // About its bottom left,
  EXPECT_NEAR(degrees("wedge"), 30, 1e-6);
  EXPECT_THAT(place("corner").at, is_at(2, 5));  // or where its tileset says.
  EXPECT_THAT(place("sail").at, is_at(2, 7.5));
  EXPECT_THAT(result.toml, HasSubstr("outline = [[-1, -0.5], [1, -0.5], [-1, 0.5]]"));
}

TEST_F(SavedMap, SharesEqualShapesAndKeepsCirclesRound) {
  EXPECT_EQ(place("crate").shape, place("crate-2").shape);
  EXPECT_EQ(shape("crate").colour, Colour{0x58a6f0});
  EXPECT_EQ(shape("crate").material.density, 3);
  EXPECT_EQ(shape("ball").circle, 0.5);
  EXPECT_EQ(shape("egg").circle, 0);
}

TEST_F(SavedMap, TakesPropertiesFromTheObjectThenItsTemplateThenItsTile) {
  EXPECT_THAT(place("berry").at, is_at(-4, 8));
  EXPECT_EQ(shape("berry").material.density, 5);
  EXPECT_EQ(shape("berry").material.friction, 0.2);
  EXPECT_EQ(shape("berry").material.bounce, 0.7);
  EXPECT_THAT(result.toml, HasSubstr("sprite = \"art/sheet.png\"\nwidth = 0.5\nframe = [37, 37, 32, 32]\n"));
}

TEST_F(SavedMap, TiesRopesAndJointsToThePlacesUnderThem) {
  std::vector<std::string> ties;
  ties.reserve(arena.joints.size());
  for (const auto& [joint, a, b] : arena.joints)
    ties.push_back(std::string{name_of(joint.kind)} + ": " + name_at(a) + ", " + name_at(b));
  ASSERT_THAT(ties, ElementsAre("rope: the world, ball", "hinge: seesaw, the world", "weld: seesaw, flag",
                                "spring: sail, the world", "slider: egg, the world"));
  EXPECT_THAT(arena.joints[0].joint.a_at, is_at(-6, 9.5));
  EXPECT_EQ(arena.joints[0].joint.length, 3);
  EXPECT_EQ(arena.joints[0].joint.break_force, 500);
  EXPECT_THAT(arena.joints[1].joint.a_at, is_at(0, 1.75));
  EXPECT_TRUE(arena.joints[1].joint.limits && arena.joints[1].joint.motor);
  EXPECT_THAT(arena.joints[3].joint.a_at, is_at(1.25, 7.25));
  EXPECT_THAT(arena.joints[3].joint.b_at, is_at(1.25, 9.5));
}

TEST_F(SavedMap, GivesAnchorsAndPathsToThePlacesUnderThem) {
  ASSERT_EQ(place("post").anchors.size(), 1U);
  EXPECT_THAT(to_metres(place("post").anchors[0]), is_at(-1, 0.25));
  ASSERT_TRUE(place("lift").path);
  EXPECT_THAT(place("lift").path->to, ElementsAre(is_at(5.5, 4.75), is_at(6.5, 4.75)));
  EXPECT_EQ(place("lift").path->seconds, 6);
}

TEST_F(SavedMap, HasWallsZonesAndSpawners) {
  ASSERT_EQ(arena.walls.size(), 4U);
  EXPECT_EQ(arena.walls[0].friction, 0.9);
  EXPECT_THAT(arena.walls[1].sprite_pose.position, is_at(7.5, 0.5));
  EXPECT_THAT(result.toml, HasSubstr("box = [2.2361, 0.1]\nat = [5, 0.5]\nangle = 26.5651\n"));
  EXPECT_EQ(arena.zones.at(0).label, "3");
  EXPECT_EQ(arena.zones.at(0).value, 3);
  EXPECT_THAT(arena.spawners.at(0).area.low, is_at(-4, 9.5));
  EXPECT_THAT(arena.spawners.at(0).area.high, is_at(4, 10));
  EXPECT_EQ(arena.spawners.at(0).shapes.at(0).weight, 3);
}

TEST_F(SavedMap, NamesAllThatItLeavesOut) {
  EXPECT_THAT(
      result.notes,
      ElementsAre(HasSubstr(R"(layer "Ground": left out: it is a tile layer)"),
                  R"(layer "Things", object 17 "ghost": left out: it is hidden)",
                  HasSubstr(R"(map: left out: property "music")"),
                  HasSubstr(R"(object 16 "title": left out: it is text)"),
                  HasSubstr(R"(object 5 "crate": the name "crate" is taken, so this one is "crate-2")"),
                  HasSubstr(R"(object 18 "mirrored": left out: its flip)")));
}

TEST_F(SavedMap, ReadsTheSameWithABomAndCrlf) {
  for (const char* name : {"level.tmx", "level.tmj"}) {
    std::string text = "\xef\xbb\xbf";
    for (const char c : text_of_file(kSavedMaps / name)) text += c == '\n' ? "\r\n" : std::string(1, c);
    EXPECT_EQ(folder.import_text(text).toml, result.toml) << name;
  }
}

}  // namespace
}  // namespace kerf::tiled
