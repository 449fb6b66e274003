// A sprite: a PNG with its checksums corrected, through an arena's loader; or a mask, straight into the
// tracer.
#include "server/arenas/loader.hpp"
#include "server/arenas/picture.hpp"
#include "server/geometry/measure.hpp"
#include "tests/fuzz/targets/png.hpp"
#include "tests/fuzz/targets/properties.hpp"

namespace kerf::fuzz {
namespace {

// A header may ask for 64 MiB, within the limit, and that would take a fuzzer's time and find nothing.
bool is_large_but_allowed(const Bytes& png) {
  if (png.size() < 24) return false;
  const auto side = [&](std::size_t at) {
    return png[at] + png[at + 1] > 0 ? ~0U : png[at + 2] * 256U + png[at + 3];
  };
  return std::max(side(16), side(20)) <= kMaxPictureSide && side(16) * side(20) > 128 * 128;
}

bool load_picture(Script& in) {
  std::string toml = "[[shape]]\nname = 's'\nsprite = 's.png'\n";
  toml += "width = " + std::to_string((1 + in.byte()) / 16.0) + "\n";
  toml += "alpha = " + std::to_string(1 + in.below(255));
  Bytes png = png_from(in);
  if (is_large_but_allowed(png)) return false;
  try {
    const Arena arena = parse_arena({"fuzzed", "fuzzed.toml", toml, [&](const std::string&) { return png; }});
    for (const ArenaShape& island : arena.shapes) {
      require_sound(*island.shape);
      const Extent& extent = island.sprite.value().extent;
      const Rect bounds = bounds_of(*island.shape);
      const Vec2 over = to_metres(bounds.high) - extent.high;
      const Vec2 under = extent.low - to_metres(bounds.low);
      require(std::max({over.x, over.y, under.x, under.y}) <= 1.0 / kGridPerMetre,
              "an island lies within its picture");
    }
    return true;
  } catch (const SettingError&) {
    return false;
  }
}

bool trace_bits(Script& in) {
  Mask mask{1 + static_cast<int>(in.below(48))};
  const double pixel = kMinTracedPixel * (1 + in.number<std::uint16_t>()) / 4 + kMinTracedPixel;
  const double tolerance = pixel * in.byte() / 32;
  const double min_area = pixel * pixel * static_cast<double>(in.below(8));
  for (const std::uint8_t byte : in.bytes(static_cast<std::size_t>(mask.width) * 6)) {
    for (unsigned bit = 0; bit < 8; ++bit) mask.solid.push_back((byte >> bit & 1U) == 1);
  }
  mask.height = static_cast<int>(mask.solid.size()) / mask.width;
  if (mask.height == 0) return false;
  mask.solid.resize(static_cast<std::size_t>(mask.width) * mask.height);

  const std::optional<std::vector<Shape>> islands = trace_mask(mask, {pixel, tolerance, min_area});
  if (!islands) return false;
  double area = 0;
  double rim = 0;
  for (const Shape& island : *islands) {
    require_sound(island);
    area += area_of(island);
    rim += perimeter_of(island);
  }
  const double solid = static_cast<double>(std::ranges::count(mask.solid, true)) * pixel * pixel;
  require(tolerance > 0 || min_area > 0 || std::abs(area - solid) <= 2 * rim / kGridPerMetre,
          "an exact trace has the area of its pixels");
  return !islands->empty();
}

bool run_sprite(ByteView input) {
  Script in{input};
  return in.flag() ? load_picture(in) : trace_bits(in);
}

std::vector<Bytes> sprite_seeds() {
  std::vector<Bytes> seeds;
  for (const auto& [type, depth] : {std::pair{0, 1}, {0, 16}, {2, 8}, {3, 1}, {4, 8}, {6, 8}, {6, 16}}) {
    for (const bool interlaced : {false, true}) {
      if (interlaced && depth == 1) continue;
      write(seeds.emplace_back(), true, 31, interlaced ? 0 : 127);
      put_bytes(seeds.back(), small_png(type, depth, interlaced));
    }
  }
  for (const int tolerance : {0, 40}) {
    write(seeds.emplace_back(), false, 15, std::uint16_t{2000}, tolerance, 0);
    for (const int row : {0x7ffe, 0x4002, 0x5ff2, 0x5552, 0x5aa2, 0x4ff6, 0x600c, 0x3ff8}) {
      write(seeds.back(), static_cast<std::uint16_t>(row));
    }
  }
  return seeds;
}

}  // namespace

Target sprite_target() { return {"sprite", run_sprite, sprite_seeds}; }

}  // namespace kerf::fuzz
