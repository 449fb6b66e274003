#include <gmock/gmock.h>

#include "server/tiled/limits.hpp"
#include "tests/tiled/map_folder.hpp"

namespace kerf::tiled {
namespace {

using testing::HasSubstr;

TEST(BadMap, IsRefusedWithItsCause) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {" \n", "it is empty"},
      {"mode = 1", "it is not a Tiled map"},
      {R"({"name":"x"})", "it is not a Tiled map"},
      {text_of_file(kSavedMaps / "art/sheet.tsx"), "not a Tiled map, but a \"tileset\""},
      {"\xff\xfe<", "UTF-16"},
      {"<map name=\"\xe9\"/>", "not UTF-8"},
      {"{\"type\":\n,", "not valid JSON: parse error at line 2"},
      {"<map>\n<layer name=\"x></map>", "not valid XML: line 2"},
      {"<map><layer>", "not valid XML"},
      {"<!DOCTYPE map [<!ENTITY a \"b\">]><map/>", "a DOCTYPE may declare nothing"},
      {R"(<map orientation="isometric"/>)", "only orthogonal maps"},
      {"<map/>", "it needs a width"},
      {json_map(R"({"id":4,"x":"left"})"), R"(layer "L", object 4: "x" must be a number)"},
      {json_map("7"), "was expected, not number"},
      {xml_map(xml_layer(R"(<object id="1"><polygon points="0,0 nan,1 2"/></object>)")), "must be a number"},
      {json_map(R"({"id":1,"gid":3})"), "no tileset has tile 3"},
      {json_map(R"({"id":1,"gid":7})", R"("tilesets":[{"firstgid":1,"source":"art/sheet.tsj"}],)"),
       "it has no tile 6"},
      {json_map(R"({"id":1,"gid":1})", R"("tilesets":[{"firstgid":1,"source":"gone.tsx"}],)"),
       "tileset \"gone.tsx\": it cannot be read"},
      {json_map(R"({"id":1,"template":"map"})"), "template \"map\": it is not a Tiled template"},
      {json_map(R"({"id":1,"type":"hinge","properties":[{"name":"a","type":"object","value":9}]})"),
       "object 9, which is not a place"},
      {json_map("", R"("properties":[{"name":"pixels_per_metre","value":0}],)"),
       "pixels_per_metre must be from"},
      {json_map(""), "there is nothing to cut"}};
  for (const auto& [map, cause] : cases) EXPECT_THAT(imported(map).error, HasSubstr(cause)) << map;
}

TEST(BadMap, MayBeCutShortAnywhere) {
  const MapFolder folder;
  const std::string map = text_of_file(kSavedMaps / "level.tmx");
  for (std::size_t size = 0; size + 8 < map.size(); size += 37)
    EXPECT_NE(folder.import_text(map.substr(0, size)).error, "") << size;
}

TEST(MapLimits, BoundNesting) {
  const auto groups = [](std::size_t depth) {
    return xml_map(xml_layer(kBoxObject) + repeated("<group name=\"/>\">", depth) +
                   repeated("</group>", depth));
  };
  EXPECT_EQ(imported(groups(kMaxNesting - 1)).error, "");
  EXPECT_THAT(imported(groups(kMaxNesting)).error, HasSubstr("nested more than 64 deep"));
  EXPECT_THAT(imported(repeated("<a><!-- </a> -->", 50'000)).error, HasSubstr("nested more than"));
  const auto lists = [](std::size_t depth) {
    return json_map(R"({"width":9,"height":9})",
                    R"("x":)" + repeated("[", depth) + R"("\"[")" + repeated("]", depth) + ',');
  };
  EXPECT_EQ(imported(lists(kMaxNesting - 1)).error, "");
  EXPECT_THAT(imported(lists(kMaxNesting)).error, HasSubstr("nested more than 64 deep"));
}

TEST(MapLimits, BoundFilesObjectsAndWhatTheyInherit) {
  EXPECT_THAT(imported(std::string(kMaxFileBytes + 1, ' ')).error, HasSubstr("it is too large"));
  EXPECT_THAT(imported(xml_map(repeated("<a/>", kMaxXmlElements))).error,
              HasSubstr("more than 200000 elements"));
  EXPECT_EQ(imported(xml_map(xml_layer(kBoxObject + repeated("<object/>", kMaxObjects - 1)))).error, "");
  EXPECT_THAT(imported(xml_map(xml_layer(kBoxObject + repeated("<object/>", kMaxObjects)))).error,
              HasSubstr("more than 4096 objects"));
  EXPECT_THAT(imported(xml_map(xml_layer("<object><polyline points=\"" + repeated("1,1 ", kMaxPoints + 1) +
                                         "\"/></object>")))
                  .error,
              HasSubstr("more than 4096 points"));
  const auto inherited = [](std::size_t bytes, std::size_t objects) {
    return imported(
               xml_map(xml_layer("<properties><property name=\"a\">" + std::string(bytes, 'x') +
                                 "</property></properties>" + kBoxObject + repeated("<object/>", objects))))
        .error;
  };
  EXPECT_EQ(inherited(kMaxTextBytes, 1), "");
  EXPECT_THAT(inherited(kMaxTextBytes + 1, 1), HasSubstr("longer than"));
  EXPECT_THAT(inherited(kMaxTextBytes, kMaxExpandedBytes / kMaxTextBytes), HasSubstr("more than 16 MiB"));
}

}  // namespace
}  // namespace kerf::tiled
