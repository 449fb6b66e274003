#include <gmock/gmock.h>

#include "tests/tiled/map_folder.hpp"

namespace kerf::tiled {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

const std::string kSheet = R"(<tileset firstgid="1" source="art/sheet.tsx"/>)";

/// The arena, or why it does not load.
std::string toml_from(const std::string& map) {
  const ImportResult result = imported(map);
  return result.error.empty() ? result.toml : result.error;
}

TEST(TiledScale, ComesFromTheFlagThenTheMapThenItsTiles) {
  const MapFolder folder;
  const std::string map = xml_map(
      R"(<properties><property name="pixels_per_metre" value="20"/></properties>)" + xml_layer(kBoxObject));
  EXPECT_THAT(folder.import_text(map).toml, AllOf(HasSubstr("size = [5, 5]"), HasSubstr("box = [1, 1]")));
  EXPECT_THAT(folder.import_text(map, 5).toml,
              AllOf(HasSubstr("size = [20, 20]"), HasSubstr("at = [0, 10]")));
  EXPECT_THAT(folder.import_text(map, 5).notes, IsEmpty());
  EXPECT_THAT(folder.import_text(map, 0.25).error, HasSubstr("it is 400 by 400 m"));
}

TEST(TiledRoles, ComeFromTheClassThenTheNearestLayer) {
  const std::string toml =
      toml_from(xml_map(R"(<group name="Zones"><objectgroup name="x" class="Wall">
      <object id="1" class="PLACE" x="0" y="0" width="10" height="10"/>
      <object id="2" x="0" y="0" width="10" height="10"/></objectgroup>)" +
                        xml_layer(R"(<object id="3" x="0" y="0" width="10" height="10"/>)") + "</group>"));
  EXPECT_THAT(toml, AllOf(HasSubstr("[[place]]  # layer \"x\", object 1"),
                          HasSubstr("[[wall]]  # layer \"x\", object 2"),
                          HasSubstr("[[zone]]  # layer \"L\", object 3\nname = \"zone-3\"")));
}

TEST(TiledRoles, AnyOtherClassNamesAShapeOfItsOwn) {
  const ImportResult result =
      imported(xml_map(xml_layer(kBoxObject + R"(<object id="2" type="star" width="20" height="20"/>)")));
  EXPECT_THAT(result.toml, AllOf(HasSubstr("shape = \"box\""), HasSubstr("shape = \"star\"")));
  EXPECT_THAT(result.notes, ElementsAre(HasSubstr("the class \"star\" is no role")));
}

TEST(TiledRoles, ASpawnerMayReferToAPrototype) {
  const std::string toml =
      toml_from(json_map(R"({"id":1,"type":"prototype","name":"pea","ellipse":true,"width":4,"height":4},
      {"id":2,"type":"spawner","point":true,"x":50,"y":10,"properties":[{"name":"shapes","type":"object","value":1}]})"));
  EXPECT_THAT(toml,
              AllOf(HasSubstr("shapes = [\"pea\"]\nx = 0\ny = 9\n"), testing::Not(HasSubstr("[[place]]"))));
}

TEST(TiledProperties, AClassIsATableInBothFormats) {
  const std::string xml = toml_from(xml_map(xml_layer(R"(<object id="1" width="20" height="20"><properties>
      <property name="bomb" type="class"><properties><property name="radius" type="float" value="2"/></properties></property>
      <property name="velocity" type="class"><properties>
        <property name="x" type="int" value="1"/><property name="y" type="int" value="2"/></properties></property>
      </properties></object>)")));
  EXPECT_THAT(xml, AllOf(HasSubstr("bomb = { radius = 2 }"), HasSubstr("velocity = [1, 2]")));
  EXPECT_EQ(xml, toml_from(json_map(R"({"id":1,"width":20,"height":20,"properties":[
      {"name":"bomb","type":"class","value":{"radius":2}},{"name":"velocity","type":"class","value":{"x":1,"y":2}}]})")));
}

TEST(TiledProperties, ComeDownFromLayersAndNameFiles) {
  const std::string toml =
      toml_from(xml_map(R"(<group name="G"><properties><property name="friction" value="0"/>
      <property name="picture" type="file" value="art/wedge.png"/></properties>)" +
                        xml_layer(kBoxObject) + "</group>"));
  EXPECT_THAT(toml, HasSubstr("box = [2, 2]\npicture = \"art/wedge.png\"\nfriction = 0\n"));
}

TEST(TiledProperties, TextStaysText) {
  const MapFolder folder;
  const ImportResult result =
      folder.import_text(json_map(R"({"id":1,"name":"\"é\\ # [1]","width":20,"height":20},
      {"id":2,"type":"zone","name":"true","width":9,"height":9,"properties":[{"name":"label","value":"[1, 2]"}]},
      {"id":3,"type":"wall","name":"a\n[[zone]]","width":9,"height":9})"));
  folder.write("a.toml", result.toml);
  const Arena arena = read_arena_file(folder.path() / "a.toml", "a");
  EXPECT_EQ(arena.places.at(0).name, "\"é\\ # [1]");
  ASSERT_EQ(arena.zones.size(), 1U);
  EXPECT_EQ(arena.zones[0].name, "true");
  EXPECT_EQ(arena.zones[0].label, "[1, 2]");
  EXPECT_THAT(
      imported(
          json_map(
              R"({"id":1,"width":9,"height":9,"properties":[{"name":"velocity","value":"[1, 2]\nspin = 3"}]})"))
          .toml,
      HasSubstr(R"(velocity = "[1, 2]\nspin = 3")"));
}

TEST(TiledTiles, ComeFromJsonTilesetsAndTemplatesToo) {
  const MapFolder folder;
  folder.write(
      "art/a.tj",
      R"({"type":"template","tileset":{"firstgid":1,"source":"sheet.tsj"},"object":{"gid":3,"width":32,"height":32}})");
  const ImportResult result = folder.import_text(json_map(R"({"id":1,"template":"art/a.tj","x":50,"y":50})"));
  EXPECT_EQ(result.error, "");
  EXPECT_THAT(result.toml, AllOf(HasSubstr("frame = [72, 2, 32, 32]"), HasSubstr("at = [0, 5]")));
}

TEST(TiledTiles, MayBeOffsetOrPartOfAnImage) {
  const std::string toml =
      toml_from(xml_map(R"(<tileset firstgid="1" objectalignment="topright"><tileoffset x="4" y="8"/>
      <tile id="0" x="0" y="16" width="16" height="16"><image source="art/wedge.png" width="64" height="32"/></tile></tileset>)" +
                        xml_layer(R"(<object id="1" gid="1" x="50" y="50" width="32" height="32"/>)")));
  EXPECT_THAT(toml, AllOf(HasSubstr("frame = [0, 16, 16, 16]"), HasSubstr("at = [-0.8, 1.8]")));
}

TEST(TiledTiles, AStretchedOneIsABoxAndTwoFlipsAreAHalfTurn) {
  const ImportResult result =
      imported(xml_map(kSheet + xml_layer(R"(<object id="1" gid="3221225473" width="40" height="10"/>)")));
  EXPECT_THAT(result.toml,
              AllOf(HasSubstr("box = [4, 1]\npicture = \"art/sheet.png\""), HasSubstr("angle = 180")));
  EXPECT_THAT(result.notes, ElementsAre(HasSubstr("it is stretched")));
}

TEST(TiledRopes, AreAsLongAsTheirLineAndEndInTheShapesCoordinates) {
  const std::string toml =
      toml_from(xml_map(xml_layer(R"(<object id="7" x="60" y="40" width="20" height="20" rotation="90"/>
      <object id="2" x="15" y="5"><polyline points="0,0 0,40 30,40"/></object>)")));
  EXPECT_THAT(toml, HasSubstr("from = [-3.5, 9.5]\nto = \"object-7\"\nto_at = [-0.5, -0.5]\nlength = 7\n"));
}

TEST(TiledRopes, TakeThePlaceThatTiledDrawsOnTop) {
  const std::string objects =
      kBoxObject + R"(<object id="2" name="higher" x="40" y="35" width="20" height="20"/>
      <object id="3" x="50" y="0"><polyline points="0,0 0,50"/></object></objectgroup>)";
  EXPECT_THAT(toml_from(xml_map("<objectgroup>" + objects)), HasSubstr("to = \"box\""));
  EXPECT_THAT(toml_from(xml_map("<objectgroup draworder=\"index\">" + objects)),
              HasSubstr("to = \"higher\""));
}

TEST(TiledRopes, AndAnchorsOnTheClearPartOfASpriteMoveToItsRim) {
  const ImportResult result =
      imported(xml_map(kSheet + xml_layer(R"(<object id="1" gid="5" x="50" y="50" width="32" height="32"/>
      <object id="2" x="35" y="0"><polyline points="0,0 0,35"/></object><object id="3" type="anchor" x="65" y="65"/>)")));
  EXPECT_EQ(result.error, "");
  EXPECT_THAT(result.toml, AllOf(HasSubstr("to_at = [-1.1"), HasSubstr("anchors = [[1.1")));
  EXPECT_THAT(result.notes, ElementsAre(HasSubstr("moved to the rim"), HasSubstr("moved to the rim")));
}

TEST(TiledRopes, GoToThePlaceThatAPropertyNames) {
  const ImportResult result = imported(xml_map(xml_layer(kBoxObject + R"(<object id="2" x="50" y="0">
      <properties><property name="to" value="box"/></properties><polyline points="0,0 0,10"/></object>)")));
  EXPECT_THAT(result.toml, HasSubstr("to = \"box\"\nlength = 5\n"));
  EXPECT_THAT(result.notes, ElementsAre(HasSubstr("moved to the middle")));
}

TEST(TiledPaths, APolygonThatAPlaceRefersToIsALoop) {
  const std::string toml = toml_from(xml_map(xml_layer(R"(<object id="1" x="40" y="40" width="20" height="20">
      <properties><property name="path" type="object" value="2"/></properties></object>
      <object id="2"><polygon points="0,0 10,0 10,10"/></object>)")));
  EXPECT_THAT(toml, HasSubstr("path = { loop = true, to = [[1, 5], [1, 4]] }"));
}

TEST(TiledNotes, NameWhatHasNothingToHoldOrNoUse) {
  const ImportResult result = imported(xml_map(
      xml_layer(kBoxObject + R"(<object id="2" type="hinge"/><object id="3"><point/></object>
      <object id="4"><polyline points="0,0 9,9"/></object><object id="5" type="rope" width="5" height="5"/>)") +
      R"(<objectgroup name="H" visible="0"/><imagelayer name="A"><image source="art/sky.png"/></imagelayer>
      <imagelayer name="B"><image source="art/sky.png"/></imagelayer>)"));
  EXPECT_EQ(result.error, "");
  for (const char* note : {"object 2: left out: there is no place", "object 3: left out: a point",
                           "object 4: left out: there is no place", "object 5: left out: a rope must be",
                           "\"H\": left out: it is hidden", "\"A\": as the backdrop", "\"B\": left out"}) {
    EXPECT_THAT(result.notes, Contains(HasSubstr(note)));
  }
}

TEST(TiledNotes, PassOnTheLoadersFaultsWithTheirObject) {
  EXPECT_THAT(imported(json_map(R"({"id":1,"width":9,"height":9},{"id":2,"name":"lead","width":9,"height":9,
      "properties":[{"name":"density","type":"int","value":500}]})"))
                  .error,
              testing::StartsWith(R"(layer "L", object 2 "lead": shape.density: )"));
  EXPECT_THAT(imported(json_map(R"({"id":1,"width":900,"height":9})")).notes,
              ElementsAre(HasSubstr(R"(warning: layer "L", object 1: shape.box: )")));
}

}  // namespace
}  // namespace kerf::tiled
