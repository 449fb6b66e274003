#include <sstream>

#include <gmock/gmock.h>

#include "server/cli/arena_import_command.hpp"
#include "server/cli/command_line.hpp"
#include "tests/tiled/map_folder.hpp"

namespace kerf::tiled {
namespace {

using testing::HasSubstr;

struct CommandOutput {
  int status = 0;
  std::string out;
  std::string err;
};

CommandOutput run_import(const std::vector<std::string>& words) {
  std::vector<const char*> arguments{"kerf", "arena", "import"};
  for (const std::string& word : words) arguments.push_back(word.c_str());
  std::istringstream in;
  std::ostringstream out;
  std::ostringstream err;
  Console console{in, out, err};
  const std::vector<Command> commands{arena_import_command()};
  const int status =
      run_command_line(commands, static_cast<int>(arguments.size()), arguments.data(), console);
  return {status, out.str(), err.str()};
}

const std::string kLevel = kSavedMaps / "level.tmx";

TEST(ImportCommand, PrintsTheArenaAndItsNotesApart) {
  const CommandOutput output = run_import({kLevel, "--pixels-per-metre", "64"});
  EXPECT_EQ(output.status, kExitOk);
  EXPECT_THAT(output.out, HasSubstr("size = [8, 5]"));
  EXPECT_THAT(output.err, HasSubstr("kerf: " + kLevel + ": layer \"Ground\": left out"));
  for (const char* scale : {"0", "-1", "nan", "3px"})
    EXPECT_EQ(run_import({kLevel, "--pixels-per-metre", scale}).status, kExitUsage) << scale;
}

TEST(ImportCommand, CopiesPicturesBesideTheArenaOnceAndOverNothing) {
  const ArenaFolder folder;
  folder.write("sky.png", "mine");
  const std::string arena = folder.path() / "level.toml";
  for (int run = 0; run < 2; ++run) ASSERT_EQ(run_import({kLevel, "--out", arena}).status, kExitOk);
  EXPECT_EQ(refusal_from([&] { return read_arena_file(arena, "level"); }), "it loads");
  EXPECT_EQ(text_of_file(folder.path() / "sky.png"), "mine");
  std::vector<std::string> files;
  for (const auto& entry : std::filesystem::directory_iterator{folder.path()})
    files.push_back(entry.path().filename());
  EXPECT_THAT(files,
              testing::UnorderedElementsAre("level.toml", "sky.png", "sky-2.png", "sheet.png", "wedge.png"));
}

TEST(ImportCommand, KeepsAnArenaThatSomebodyWroteOrEdited) {
  const ArenaFolder folder;
  for (const std::string& text : {std::string{kPlankShape}, run_import({kLevel}).out + "# Mine.\n"}) {
    folder.write("level.toml", text);
    const CommandOutput output = run_import({kLevel, "--out", folder.path() / "level.toml"});
    EXPECT_EQ(output.status, kExitUsage);
    EXPECT_THAT(output.err, HasSubstr("delete it, or choose another --out"));
    EXPECT_EQ(text_of_file(folder.path() / "level.toml"), text);
  }
}

TEST(ImportCommand, WritesNoArenaThatDoesNotLoad) {
  const ArenaFolder folder;
  folder.write("empty.tmx", xml_map(""));
  const CommandOutput output =
      run_import({folder.path() / "empty.tmx", "--out", folder.path() / "new/a.toml"});
  EXPECT_EQ(output.status, kExitRefused);
  EXPECT_THAT(output.err, HasSubstr("error: map: there is nothing to cut"));
  EXPECT_FALSE(std::filesystem::exists(folder.path() / "new"));
}

TEST(ImportCommand, NeedsOutForAPictureOutsideTheMapsFolder) {
  const MapFolder folder;
  folder.write("maps/a.tmx", xml_map(R"(<imagelayer><image source="..\art\sky.png"/></imagelayer>)" +
                                     xml_layer(kBoxObject)));
  const std::string map = folder.path() / "maps/a.tmx";
  EXPECT_THAT(run_import({map}).err, HasSubstr("--out copies it"));
  EXPECT_EQ(run_import({map, "--out", folder.path() / "a.toml"}).status, kExitOk);
  EXPECT_THAT(text_of_file(folder.path() / "a.toml"), HasSubstr("backdrop = \"art/sky.png\""));
}

}  // namespace
}  // namespace kerf::tiled
