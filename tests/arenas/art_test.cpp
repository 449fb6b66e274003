// Art and outlines as people bring them: what is warned of, what cures it, and what is left in peace.
#include <functional>
#include <regex>

#include <gmock/gmock.h>
#include <png.h>

#include "server/arenas/builtin_files.hpp"
#include "server/game/arena_format.hpp"
#include "server/geometry/measure.hpp"
#include "server/settings/small_file.hpp"
#include "tests/arenas/arena_folder.hpp"

namespace kerf {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

struct Checked {
  Arena arena;
  std::vector<SettingFault> warnings;

  [[nodiscard]] std::vector<std::string> cures() const {
    std::vector<std::string> keys;
    keys.reserve(warnings.size());
    for (const SettingFault& warning : warnings)
      keys.push_back(std::to_string(warning.line) + ' ' + warning.key);
    return keys;
  }
  [[nodiscard]] double area() const {
    double sum = 0;
    for (const ArenaShape& island : arena.shapes) sum += area_of(*island.shape);
    return sum;
  }
};

/// `form` starts on line 3. The path "p.png" is `picture`, and any other is one of the kept cases.
Checked check_art(const std::string& form, const Bytes& picture = {}, const std::string& top = "") {
  Checked checked;
  const auto read = [&](const std::string& path) {
    return path == "p.png" ? picture : read_small_file(KERF_TEST_DATA "/art/" + path, 1 << 20);
  };
  checked.arena =
      parse_arena({"test", "a.toml", top + "[[shape]]\nname = 's'\n" + form, read, &checked.warnings});
  return checked;
}

Checked check_case(const std::string& name) {
  Checked checked;
  checked.arena = read_arena_file(KERF_TEST_DATA "/art/" + name + ".toml", name, &checked.warnings);
  return checked;
}

/// The keys and values that the first warning suggests, as lines of TOML.
std::string advice_of(const Checked& checked) {
  const std::string& cause = checked.warnings.at(0).cause;
  const std::regex setting{R"(\w+ = (\[.*\]|[\w.]+))"};
  std::string lines;
  for (std::sregex_iterator found{cause.begin(), cause.end(), setting}; found != std::sregex_iterator{};
       ++found)
    lines += '\n' + found->str();
  return lines;
}

/// White, with an alpha from 0 to 1 at each pixel's middle.
Bytes painted(int width, int height, const std::function<double(Vec2)>& alpha) {
  Bytes pixels;
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      pixels.insert(pixels.end(),
                    {255, static_cast<std::uint8_t>(255 * std::clamp(alpha({x + 0.5, y + 0.5}), 0.0, 1.0))});
    }
  }
  png_image image{.version = PNG_IMAGE_VERSION,
                  .width = static_cast<png_uint_32>(width),
                  .height = static_cast<png_uint_32>(height),
                  .format = PNG_FORMAT_GA};
  Bytes png(2 * pixels.size() + 1024);
  png_alloc_size_t size = png.size();
  png_image_write_to_memory(&image, png.data(), &size, 0, pixels.data(), 0, nullptr);
  png.resize(size);
  return png;
}

double soft_disc(Vec2 at, Vec2 middle, double radius, double blur = 1) {
  return 0.5 + (radius - length(at - middle)) / blur;
}

TEST(Art, PixelArtThatMeetsAtCornersIsJoinedOnRequest) {
  const Checked given = check_case("diagonal");
  EXPECT_EQ(given.arena.shapes.size(), 9U);
  EXPECT_THAT(given.cures(), ElementsAre("3 shape.join_corners"));
  const Checked cured = check_art("sprite = 'diagonal.png'\nwidth = 1" + advice_of(given));
  EXPECT_EQ(cured.arena.shapes.size(), 1U);
  EXPECT_NEAR(cured.area(), 0.27, 0.01);
  EXPECT_THAT(cured.cures(), IsEmpty());
}

TEST(Art, ATranslucentPartIsKeptByTheAlphaThatIsSuggested) {
  const Checked given = check_case("translucent");
  EXPECT_NEAR(given.area(), 0.013, 0.001);
  EXPECT_THAT(given.cures(), ElementsAre("3 shape.alpha"));
  const Checked cured = check_art("sprite = 'translucent.png'\nwidth = 1" + advice_of(given));
  EXPECT_NEAR(cured.area(), 0.64, 0.02);
  EXPECT_THAT(cured.cures(), IsEmpty());

  const Bytes fly = painted(128, 128, [](Vec2 at) {
    return std::max(soft_disc(at, {64, 80}, 40), std::min(0.3, soft_disc(at, {64, 25}, 16)));
  });
  EXPECT_THAT(check_art("sprite = 'p.png'\nwidth = 1", fly).cures(), ElementsAre("3 shape.alpha"));
  EXPECT_THAT(check_art("sprite = 'p.png'\nwidth = 1\nwarn = false", fly).cures(), IsEmpty());
}

TEST(Art, AThinPartIsKeptByTheToleranceThatIsSuggested) {
  const Checked given = check_case("thin");
  EXPECT_THAT(given.cures(), ElementsAre("3 shape.tolerance"));
  const Checked cured = check_art("sprite = 'thin.png'\nwidth = 0.8" + advice_of(given));
  EXPECT_LT(to_metres(bounds_of(*cured.arena.shapes.at(0).shape).low).y, -0.7);
  EXPECT_THAT(cured.cures(), IsEmpty());
}

TEST(Art, AFrameIsTracedByItselfWithTheSheetPlacedAroundIt) {
  EXPECT_THAT(check_case("sheet").cures(), ElementsAre("3 shape.frame"));
  const Checked first = check_art("sprite = 'sheet.png'\nwidth = 1" + advice_of(check_case("sheet")));
  EXPECT_EQ(first.arena.shapes.size(), 1U);
  EXPECT_NEAR(first.area(), 0.2, 0.01);
  EXPECT_THAT(first.cures(), IsEmpty());
  const ArenaShape part = check_art(
                              "sprite = 'sheet.png'\nwidth = 1\nframe = [32, 8, 32, 16]\ncut_frame = [96, 0, "
                              "32, 16]\ncrisp = true")
                              .arena.shapes.at(0);
  EXPECT_EQ(part.sprite->extent, (Extent{{-1.5, -0.5}, {2.5, 0.5}}));
  EXPECT_EQ(part.cut_sprite->extent, (Extent{{-3.5, -0.75}, {0.5, 0.25}}));
  EXPECT_TRUE(part.sprite->crisp && part.cut_sprite->crisp);
  EXPECT_THAT(
      refusal_from([] { return check_art("sprite = 'sheet.png'\nwidth = 1\nframe = [97, 0, 32, 32]"); }),
      HasSubstr("5: shape.frame: reaches outside the picture, which is 128 by 32 pixels"));
}

TEST(Art, ASheetOfAnyLayoutIsToldItsFirstFrame) {
  struct Sheet {
    int width, height, across, down, frames;
    const char* advice;
  };
  const Sheet sheets[] = {{64, 32, 32, 32, 2, "[0, 0, 32, 32]"},  {48, 36, 24, 36, 2, "[0, 0, 24, 36]"},
                          {96, 40, 24, 40, 4, "[0, 0, 24, 40]"},  {134, 32, 34, 32, 4, "[0, 0, 34, 32]"},
                          {128, 64, 32, 32, 5, "[0, 0, 32, 32]"}, {32, 120, 32, 40, 3, "[0, 0, 32, 40]"}};
  for (const Sheet& sheet : sheets) {
    const Bytes picture = painted(sheet.width, sheet.height, [&](Vec2 at) {
      const int column = static_cast<int>(at.x) / sheet.across;
      const int row = static_cast<int>(at.y) / sheet.down;
      if (row * (sheet.width / sheet.across) + column >= sheet.frames) return 0.0;
      return soft_disc(at, {(column + 0.5) * sheet.across, (row + 0.5) * sheet.down}, 10);
    });
    const Checked given = check_art("sprite = 'p.png'\nwidth = 1", picture);
    ASSERT_THAT(given.cures(), ElementsAre("3 shape.frame")) << sheet.advice;
    EXPECT_THAT(advice_of(given), HasSubstr(sheet.advice));
    const Checked cured = check_art("sprite = 'p.png'\nwidth = 1" + advice_of(given), picture);
    EXPECT_EQ(cured.arena.shapes.size(), 1U) << sheet.advice;
    EXPECT_THAT(cured.cures(), IsEmpty()) << sheet.advice;
  }
}

TEST(Art, TranslucentPaintIsKeptThoughItIsUnevenOrSmall) {
  struct Painting {
    int side;
    std::function<double(Vec2)> alpha;
    double pixels;
  };
  const auto within = [](Vec2 at, Vec2 low, Vec2 high) {
    return at.x > low.x && at.x < high.x && at.y > low.y && at.y < high.y ? 1.0 : 0.0;
  };
  const Painting paintings[] = {
      // A jelly that fades downwards, and a wing with a grain.
      {64, [&](Vec2 at) { return within(at, {4, 4}, {60, 60}) * (1 - at.y / 72); }, 56 * 56},
      {64, [](Vec2 at) { return at.x < 36 ? 1 : 0.35 + 0.08 * std::sin(at.x * at.y); }, 64 * 64},
      // Wings of a few pixels, a stalk, a neck and a window.
      {16, [&](Vec2 at) { return within(at, {5, 3}, {11, 14}) + 0.4 * within(at, {0, 6}, {16, 8}); }, 86},
      {128, [&](Vec2 at) { return within(at, {0, 0}, {128, 80}) + 0.4 * within(at, {62, 0}, {66, 120}); },
       10400},
      {128,
       [&](Vec2 at) { return 1 - within(at, {54, 0}, {74, 128}) + 0.4 * within(at, {0, 62}, {128, 66}); },
       13904},
      {64, [&](Vec2 at) { return 1 - 0.8 * within(at, {20, 20}, {44, 44}); }, 64 * 64}};
  for (const Painting& painting : paintings) {
    SCOPED_TRACE(&painting - paintings);
    const Bytes picture = painted(painting.side, painting.side, painting.alpha);
    const Checked given = check_art("sprite = 'p.png'\nwidth = 1", picture);
    ASSERT_THAT(given.cures(), ElementsAre("3 shape.alpha"));
    const Checked cured = check_art("sprite = 'p.png'\nwidth = 1" + advice_of(given), picture);
    EXPECT_EQ(cured.arena.shapes.size(), 1U);
    EXPECT_NEAR(cured.area() * painting.side * painting.side, painting.pixels, 0.01 * painting.pixels);
    EXPECT_THAT(cured.cures(), IsEmpty());
  }
}

TEST(Art, CleanArtGetsNoWarning) {
  const std::vector<std::function<double(Vec2)>> pictures{
      [](Vec2 at) { return soft_disc(at, {64, 64}, 50); },
      [](Vec2 at) { return soft_disc(at, {64, 64}, 45, 20); },
      [](Vec2 at) {
        return std::max(soft_disc(at, {60, 60}, 45), 0.4 * std::min(1.0, soft_disc(at, {66, 66}, 45, 12)));
      },
      // A soft shadow, a hard one and a glow.
      [](Vec2 at) {
        return std::max(soft_disc(at, {56, 56}, 40),
                        0.4 / (1 + std::exp((length(at - Vec2{66, 66}) - 40) / 4)));
      },
      [](Vec2 at) {
        return std::max(soft_disc(at, {60, 60}, 50), std::min(0.4, soft_disc(at, {64, 64}, 50)));
      },
      [](Vec2 at) {
        return std::max(soft_disc(at, {64, 64}, 30), 0.47 * std::exp((30 - length(at - Vec2{64, 64})) / 12));
      },
      [](Vec2 at) { return std::max(soft_disc(at, {32, 64}, 25), soft_disc(at, {96, 64}, 25)); },
      [](Vec2 at) { return std::max(soft_disc(at, {64, 64}, 50), soft_disc(at, {3, 3}, 1)); }};
  for (const auto& picture : pictures) {
    EXPECT_THAT(check_art("sprite = 'p.png'\nwidth = 1", painted(128, 128, picture)).cures(), IsEmpty())
        << &picture - pictures.data();
  }
  for (const auto& [file, bytes] : builtin_arena_files()) {
    if (!file.ends_with(".png")) continue;
    EXPECT_THAT(check_art("sprite = 'p.png'\nwidth = 2", {bytes.begin(), bytes.end()}).cures(), IsEmpty())
        << file;
  }
}

TEST(Art, AnOutlineInPixelsIsScaledAndFlipped) {
  EXPECT_THAT(check_case("pixels").cures(), ElementsAre("3 shape.scale"));
  const std::string outline = "outline = [[0, 640], [640, 640], [640, 240], [320, 0], [0, 240]]";
  EXPECT_THAT(refusal_from([&] { return check_art(outline); }),
              HasSubstr("not 640; for an outline in pixels, give a \"scale\""));
  const Checked cured = check_art(outline + "\nscale = 0.003125\nflip_y = true");
  EXPECT_DOUBLE_EQ(cured.area(), 3.25);
  EXPECT_EQ(to_metres(bounds_of(*cured.arena.shapes[0].shape).low), (Vec2{0, -2}));
  EXPECT_THAT(cured.cures(), IsEmpty());
  EXPECT_THAT(check_art("box = [1, 16]").cures(), IsEmpty());
}

TEST(Art, AnOutlineThatLiesOutOfViewFromItsOriginIsToldToScale) {
  const std::string outline = "outline = [[100, 100], [108, 100], [108, 108], [100, 108]]";
  EXPECT_THAT(check_art(outline).cures(), ElementsAre("3 shape.scale"));
  EXPECT_THAT(check_art(outline).warnings.at(0).cause, HasSubstr("141.4 m from its own origin"));
  EXPECT_THAT(check_art(outline + "\nscale = 0.02").cures(), IsEmpty());
  EXPECT_THAT(check_art("outline = [[7, 8], [8, 8], [8, 9]]").cures(), IsEmpty());
}

TEST(Art, SeamsSpikesAndOvershootsAreRepairedWithAWarning) {
  const Checked keyhole = check_case("keyhole");
  EXPECT_EQ(std::pair(keyhole.area(), keyhole.arena.shapes[0].shape->size()), std::pair(8.0, std::size_t{2}));
  EXPECT_NEAR(check_case("messy").area(), 3.06, 0.005);
  EXPECT_THAT(check_case("messy").warnings.at(0).cause, HasSubstr("repaired: an overshoot near (0, 0)"));
  const std::pair<const char*, double> cases[] = {
      {"[0, 0], [2, 0], [2, 1], [3, 1], [2, 1], [2, 2], [0, 2]", 4},  // A spike outwards,
      {"[1, 1], [2, 1], [2, 2], [0, 2], [0, 0], [2, 0], [2, 1]", 4},  // one inwards, at the start,
      {"[0, 0], [2.5, 0], [2, 0], [2, 2], [0, 2]", 4},                // one along an edge,
      {"[0, 0], [2, 0], [2, 2], [0, 2], [0, 0], [0.1, 0]", 4},        // an end that runs on over the start,
      {"[0, 0], [1, 1], [1, 1.1], [1.1, 1.1], [1.1, 1], [1, 1], [0, 0], [2, 0], [2, 2], [0, 2]",
       3.99}};  // and a pinhole.
  for (const auto& [points, area] : cases) {
    const Checked mended = check_art("outline = [" + std::string{points} + "]");
    EXPECT_NEAR(mended.area(), area, 1e-4) << points;
    EXPECT_THAT(mended.cures(), ElementsAre("3 shape.outline")) << points;
  }
  for (const std::string points : {"[0, 0], [2, 2], [2, 0], [0, 2]", "[0, 0], [4, 0], [0, 3], [1, 3]"}) {
    EXPECT_THAT(refusal_from([&] { return check_art("outline = [" + points + "]"); }),
                HasSubstr("(crossing)"))
        << points;
  }
}

TEST(Art, AFileThatIsNoPngIsNamedForWhatItIs) {
  EXPECT_THAT(refusal_from([] { return check_case("format"); }), HasSubstr("it is a JPEG, not a PNG"));
  const std::pair<std::string, const char*> cases[] = {
      {"RIFF1234WEBPVP8 ", "a WebP"},
      {"\xef\xbb\xbf<?xml version='1.0'?>\n<svg>", "an SVG"},
      {"version https://git-lfs.github.com/spec/v1\n", "a Git LFS pointer"},
      {"", "empty"}};
  for (const auto& [start, name] : cases) {
    const Bytes file{start.begin(), start.end()};
    EXPECT_THAT(refusal_from([&] { return check_art("sprite = 'p.png'\nwidth = 1", file); }),
                HasSubstr(std::string{"it is "} + name));
  }
}

TEST(Art, PicturesAndSoundsAreStoredWithTheArena) {
  const std::string ogg = "OggS and so on";
  const Arena given =
      check_art(
          "circle = 0.5\npicture = 'thin.png'\ncut_picture = 'diagonal.png'\ncut_sound = 'pop'\n"
          "[[wall]]\nbox = [8, 2]\nat = [1, 2]\nangle = 90\npicture = 'sheet.png'\ntile = 2",
          {ogg.begin(), ogg.end()},
          "backdrop = { picture = 'translucent.png', crisp = true }\nsounds = { pop = 'p.png' }\n")
          .arena;
  const Arena arena = load_arena(save_arena(given));
  EXPECT_EQ(arena.shapes[0].cut_sprite->extent, (Extent{{-0.5, -0.5}, {0.5, 0.5}}));
  EXPECT_NE(arena.shapes[0].cut_sprite->hash, arena.shapes[0].sprite->hash);
  EXPECT_EQ(arena.backdrop->extent, (Extent{{-8, -3.5}, {8, 12.5}}));
  EXPECT_EQ(arena.walls[0].sprite->extent, (Extent{{-4, 0.5}, {-2, 1}}));
  EXPECT_TRUE(arena.backdrop->crisp && arena.walls[0].sprite->repeats);
  EXPECT_EQ(arena.walls[0].sprite_pose, given.walls[0].sprite_pose);
  EXPECT_EQ(arena.shapes[0].cut_sound, "pop");
  const ArenaFiles files = load_arena_files(save_arena(given));
  EXPECT_EQ(files.pictures.size(), 4U);
  EXPECT_EQ(sound_type_of(*files.sounds.at(given.sounds.at(0).hash)), "audio/ogg");
  EXPECT_THAT(refusal_from([] { return check_art("box = [1, 1]", {}, "sounds = { pop = 'format.png' }\n"); }),
              HasSubstr("1: sounds.pop: \"format.png\": it is a JPEG, not an Ogg, MP3 or WAV file"));
  EXPECT_THAT(refusal_from([] { return check_art("box = [1, 1]\ncut_sound = 'pop'"); }),
              HasSubstr("unknown sound \"pop\""));
}

}  // namespace
}  // namespace kerf
