#include <array>
#include <functional>

#include <gmock/gmock.h>
#include <png.h>

#include "server/arenas/picture.hpp"
#include "server/game/allowed.hpp"
#include "server/game/arena_views.hpp"
#include "server/geometry/measure.hpp"
#include "tests/arenas/arena_folder.hpp"

namespace kerf {
namespace {

using testing::HasSubstr;

struct PngKind {
  int colour_type = PNG_COLOR_TYPE_GRAY;
  int depth = 1;
  int interlace = PNG_INTERLACE_NONE;
  bool transparent = true;  // For the types with no alpha: whether a tRNS chunk makes black clear.
};

/// White where `solid`, and else black and clear.
std::string png_where(int width, int height, const std::function<bool(int, int)>& solid, PngKind kind = {}) {
  std::string bytes;
  png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
  png_infop info = png_create_info_struct(png);
  png_set_write_fn(
      png, &bytes,
      [](png_structp to, png_bytep data, std::size_t size) {
        static_cast<std::string*>(png_get_io_ptr(to))->append(data, data + size);
      },
      [](png_structp) {});
  png_set_IHDR(png, info, width, height, kind.depth, kind.colour_type, kind.interlace, 0, 0);
  const bool indexed = kind.colour_type == PNG_COLOR_TYPE_PALETTE;
  const std::array<png_color, 2> palette{{{0, 0, 0}, {255, 255, 255}}};
  const png_byte clear = 0;
  const png_color_16 black{};
  if (indexed) png_set_PLTE(png, info, palette.data(), 2);
  if (kind.transparent && (kind.colour_type & PNG_COLOR_MASK_ALPHA) == 0)
    png_set_tRNS(png, info, &clear, 1, &black);
  png_write_info(png, info);
  png_set_packing(png);
  const std::size_t pixel_bytes = png_get_channels(png, info) * (kind.depth == 16 ? 2U : 1U);
  const auto white = static_cast<png_byte>(indexed ? 1 : (1 << std::min(kind.depth, 8)) - 1);
  for (int pass = png_set_interlace_handling(png); pass > 0; --pass) {
    for (int y = 0; y < height; ++y) {
      Bytes row;
      for (int x = 0; x < width; ++x) row.insert(row.end(), pixel_bytes, solid(x, y) ? white : clear);
      png_write_row(png, row.data());
    }
  }
  png_write_end(png, nullptr);
  png_destroy_write_struct(&png, &info);
  return bytes;
}

/// In 40 by 20 pixels: a square of 20 with a hole of 10, and a square of 5 at the top right.
bool on_frame_or_dot(int x, int y) {
  return x < 20 ? x < 5 || x >= 15 || y < 5 || y >= 15 : x >= 35 && y < 5;
}

std::string sprite_shape(const std::string& path, const std::string& more = "width = 4") {
  return "[[shape]]\nname = 'pic'\nsprite = '" + path + "'\n" + more + '\n';
}

Arena arena_with_png(const std::string& png, const std::string& more = "width = 4") {
  return parse_arena({"test", "a.toml", sprite_shape("p.png", more),
                      [&](const std::string&) { return Bytes{png.begin(), png.end()}; }});
}

std::string refusal_of_png(const std::string& png, const std::string& more = "width = 4") {
  return refusal_from([&] { return arena_with_png(png, more); });
}

TEST(Sprite, HasItsHolesItsIslandsAndThePicturesExtent) {
  const Arena arena = arena_with_png(png_where(40, 20, on_frame_or_dot));
  ASSERT_EQ(islands_of(arena, ModelId{0}).size(), 2U);
  const ArenaShape& frame = arena.shapes[0];
  EXPECT_EQ(frame.shape->size(), 2U);
  EXPECT_EQ(area_of(*frame.shape), 3);
  EXPECT_EQ(frame.colour, Colour{0xffffff});
  EXPECT_EQ(frame.sprite->extent, (Extent{{-2, -1}, {2, 1}}));
  EXPECT_EQ(moments_of(*arena.shapes[1].shape).centroid, (Vec2{1.75, 0.75}));
  EXPECT_EQ(arena.shapes[1].sprite->png, frame.sprite->png);
  EXPECT_THAT(frame.sprite->hash, testing::MatchesRegex("[0-9a-f]{32}"));
}

TEST(Sprite, IsTheSameInEveryColourTypeDepthAndInterlace) {
  const std::pair<int, std::vector<int>> kinds[] = {{PNG_COLOR_TYPE_GRAY, {1, 2, 4, 8, 16}},
                                                    {PNG_COLOR_TYPE_PALETTE, {1, 2, 4, 8}},
                                                    {PNG_COLOR_TYPE_RGB, {8, 16}},
                                                    {PNG_COLOR_TYPE_GRAY_ALPHA, {8, 16}},
                                                    {PNG_COLOR_TYPE_RGB_ALPHA, {8, 16}}};
  for (const auto& [type, depths] : kinds) {
    for (const int depth : depths) {
      for (const int interlace : {PNG_INTERLACE_NONE, PNG_INTERLACE_ADAM7}) {
        SCOPED_TRACE(testing::PrintToString(std::tuple{type, depth, interlace}));
        const auto area_with = [&](PngKind kind) {
          return area_of(*arena_with_png(png_where(40, 20, on_frame_or_dot, kind)).shapes[0].shape);
        };
        EXPECT_EQ(area_with({type, depth, interlace, true}), 3);
        EXPECT_EQ(area_with({type, depth, interlace, false}), (type & PNG_COLOR_MASK_ALPHA) != 0 ? 3 : 8);
      }
    }
  }
}

TEST(Sprite, LeavesOutIslandsThatWouldBeDebris) {
  const std::string png = png_where(40, 20, on_frame_or_dot);
  EXPECT_EQ(arena_with_png(png, "width = 0.36").shapes.size(), 1U);
  EXPECT_THAT(refusal_of_png(png, "width = 0.05"), HasSubstr("nothing in it is opaque and large enough"));
}

TEST(Sprite, GetsACoarserOutlineWhenItMustUnlessAToleranceIsGiven) {
  const std::string saw = png_where(2000, 100, [](int x, int y) { return y >= 3 || x % 4 < 2; });
  EXPECT_NEAR(area_of(*arena_with_png(saw, "width = 20").shapes[0].shape), 19.7, 0.31);
  EXPECT_THAT(refusal_of_png(saw, "width = 20\ntolerance = 0.005"), HasSubstr("too intricate"));
}

TEST(Sprite, IsRefusedWhenDamagedOrTooLarge) {
  const std::string png = png_where(40, 20, on_frame_or_dot);
  EXPECT_EQ(refusal_of_png("some text, and so on"), R"(a.toml:3: shape.sprite: "p.png": it is not a PNG)");
  for (std::size_t size = 8; size < png.size() - 16; ++size) {
    ASSERT_THAT(refusal_of_png(png.substr(0, size)), HasSubstr("damaged PNG")) << size;
  }
  const auto strip = [](int width) { return png_where(width, 40, [](int, int) { return true; }); };
  EXPECT_EQ(refusal_of_png(strip(kMaxPictureSide), "width = 40"), "it loads");
  // Without its pixels, which shows that none were asked for.
  const std::string wide = strip(kMaxPictureSide + 1);
  EXPECT_THAT(refusal_of_png(wide.substr(0, wide.find("IDAT") + 4)),
              HasSubstr("too large: 4097 by 40 pixels"));
  EXPECT_THAT(refusal_of_png(strip(1000), "width = 0.05"), HasSubstr("shape.width: must be at least"));
  EXPECT_THAT(refusal_of_png(strip(1), "width = 6"), HasSubstr("shape.width: makes the picture over 200 m"));
}

TEST(Sprite, ComesOnlyFromWithinTheArenasFolder) {
  const ArenaFolder root;
  const std::filesystem::path home = root.path() / "home";
  const std::string png = png_where(40, 20, on_frame_or_dot);
  for (const char* name : {"out.png", "home2/out.png", "home/art/in.png", "home/big.png"})
    root.write(name, png);
  std::filesystem::resize_file(home / "big.png", allowed::kSpriteBytes + 1);
  std::filesystem::create_symlink("art/in.png", home / "near.png");
  std::filesystem::create_symlink("../out.png", home / "far.png");
  std::filesystem::create_directory_symlink("../home2", home / "door");
  std::filesystem::create_directory_symlink("home", root.path() / "alias");
  const auto with = [&](const std::string& path) {
    root.write("home/a.toml", sprite_shape(path));
    return refusal_from([&] { return read_arena_file(root.path() / "alias/a.toml", "a"); });
  };
  for (const char* path : {"art/in.png", "art\\in.png", "./art/../near.png"})
    EXPECT_EQ(with(path), "it loads");
  for (const char* path : {"../out.png", "../absent.png", "../home2/out.png", "far.png", "door/out.png"}) {
    EXPECT_THAT(with(path), HasSubstr("outside the arena's folder")) << path;
  }
  EXPECT_THAT(with(root.path() / "out.png"), HasSubstr("outside the arena's folder"));
  EXPECT_THAT(with("absent.png"), HasSubstr("No such file"));
  EXPECT_THAT(with("art"), HasSubstr("not a regular file"));
  EXPECT_THAT(with("big.png"), HasSubstr("too large: 4194305 bytes"));
}

}  // namespace
}  // namespace kerf
