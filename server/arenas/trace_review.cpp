#include "server/arenas/trace_review.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>
#include <utility>

#include "server/game/simulation/field.hpp"
#include "server/geometry/measure.hpp"
#include "server/settings/setting.hpp"

namespace kerf {
namespace {

constexpr int kFaintestAlpha = 24;  // Less than this is hardly seen, even as a large patch.
constexpr int kFaintestLine = 64;

using Flags = std::vector<std::uint8_t>;  // One for each pixel of a mask.

/// In pixels from the mask's top left.
Vec2 in_pixels(Point point, const Mask& mask, double pixel) {
  return {to_metres(point).x / pixel + mask.width / 2.0, mask.height / 2.0 - to_metres(point).y / pixel};
}

/// The pixels whose middles lie within the islands.
Flags covered_by(const std::vector<Shape>& islands, const Mask& mask, double pixel) {
  Flags covered(mask.solid.size());
  for (const Shape& island : islands) {
    for (const Ring& ring : island) {
      for (std::size_t i = 0; i < ring.size(); ++i) {
        const Vec2 a = in_pixels(ring[i], mask, pixel);
        const Vec2 b = in_pixels(ring[(i + 1) % ring.size()], mask, pixel);
        const auto first_after = [](double edge) {
          return std::max(0, static_cast<int>(std::ceil(edge - 0.5)));
        };
        for (int y = first_after(std::min(a.y, b.y));
             y < std::min(mask.height, first_after(std::max(a.y, b.y))); ++y) {
          const int x = first_after(a.x + (b.x - a.x) * (y + 0.5 - a.y) / (b.y - a.y));
          if (x < mask.width) covered[y * mask.width + x] ^= 1;
        }
      }
    }
  }
  for (std::size_t i = 0; i < covered.size(); ++i) {
    if (i % mask.width != 0) covered[i] ^= covered[i - 1];
  }
  return covered;
}

/// How many steps across or up each pixel is from the nearest that is flagged, up to 255.
Flags steps_from(const Flags& flags, const Mask& mask) {
  Flags steps(flags.size());
  const auto reach = [&](std::size_t to, std::size_t from) {
    steps[to] = static_cast<std::uint8_t>(std::min<int>(steps[to], steps[from] + 1));
  };
  const std::size_t width = mask.width;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    steps[i] = flags[i] != 0 ? 0 : 255;
    if (i % width != 0) reach(i, i - 1);
    if (i >= width) reach(i, i - width);
  }
  for (std::size_t i = steps.size(); i-- > 0;) {
    if ((i + 1) % width != 0) reach(i, i + 1);
    if (i + width < steps.size()) reach(i, i + width);
  }
  return steps;
}

/// Pixels that hang together, by their sides or corners.
struct Patch {
  Rect bounds;
  int pixels = 0;
  int reach = 0;  // The most steps from the islands, and the same among its solid pixels.
  int solid_reach = 0;
  Point furthest;
};

/// Takes a patch out of `open`, from one of its pixels.
Patch take_patch(Flags& open, Point start, const Flags& steps, const Mask& mask) {
  Patch patch{{start, start}};
  std::vector<Point> pending{start};
  open[start.y * mask.width + start.x] = 0;
  while (!pending.empty()) {
    const Point at = pending.back();
    pending.pop_back();
    const std::size_t index = at.y * mask.width + at.x;
    ++patch.pixels;
    patch.bounds = bounds_of(std::array{patch.bounds.low, patch.bounds.high, at});
    if (steps[index] > patch.reach) patch.furthest = at;
    patch.reach = std::max<int>(patch.reach, steps[index]);
    if (mask.solid[index]) patch.solid_reach = std::max<int>(patch.solid_reach, steps[index]);
    for (int y = std::max(at.y - 1, 0); y <= std::min(at.y + 1, mask.height - 1); ++y) {
      for (int x = std::max(at.x - 1, 0); x <= std::min(at.x + 1, mask.width - 1); ++x) {
        if (std::exchange(open[y * mask.width + x], 0) != 0) pending.push_back({x, y});
      }
    }
  }
  return patch;
}

/// A visible part that the islands leave out: one that is solid, or a faint line. Specks and the rim that the
/// tolerance shaves off do not count, and nor does a soft shadow.
std::optional<Patch> lost_part(const Silhouette& silhouette, const std::vector<Shape>& islands, double pixel,
                               double tolerance) {
  const Mask& mask = silhouette.mask;
  const Flags steps = steps_from(covered_by(islands, mask, pixel), mask);
  const int rim = static_cast<int>(std::min(std::ceil(1.5 * tolerance / pixel), 100.0)) + 1;
  const int least_size = std::clamp(std::max(mask.width, mask.height) / 25, 3, 100);
  Flags open(steps.size());
  for (std::size_t i = 0; i < open.size(); ++i) {
    open[i] =
        steps[i] > 0 && (mask.solid[i] || (steps[i] > rim && silhouette.alphas[i] >= kFaintestLine)) ? 1 : 0;
  }
  for (int y = 0; y < mask.height; ++y) {
    for (int x = 0; x < mask.width; ++x) {
      if (open[y * mask.width + x] == 0) continue;
      const Patch patch = take_patch(open, {x, y}, steps, mask);
      const int size =
          1 + std::max(patch.bounds.high.x - patch.bounds.low.x, patch.bounds.high.y - patch.bounds.low.y);
      const bool is_faint_line = patch.reach > rim + least_size && patch.pixels <= 3 * size;
      if (size >= least_size && (patch.solid_reach > rim || is_faint_line)) return patch;
    }
  }
  return std::nullopt;
}

/// The side of the frames, if the picture is a grid of three or more squares with much the same in each.
std::optional<int> sheet_frame_side(const Mask& mask, const std::vector<Shape>& islands, double pixel) {
  for (int side = std::min(mask.width, mask.height); side >= 8 && islands.size() >= 3; --side) {
    const int cells = (mask.width / side) * (mask.height / side);
    if (mask.width % side != 0 || mask.height % side != 0 || cells < 3) continue;
    const auto cell_of = [&](Point corner, Vec2 inwards) {
      const Vec2 at = in_pixels(corner, mask, pixel) + inwards;
      return Point{static_cast<int>(at.x) / side, static_cast<int>(at.y) / side};
    };
    std::set<Point> filled;
    const bool each_fits = std::ranges::all_of(islands, [&](const Shape& island) {
      const Rect bounds = bounds_of(island);
      if (3 * area_of(island) > area_of(islands[0])) filled.insert(cell_of(bounds.low, {0.5, -0.5}));
      return cell_of(bounds.low, {0.5, -0.5}) == cell_of(bounds.high, {-0.5, 0.5});
    });
    if (each_fits && filled.size() >= 3 && 4 * std::ssize(filled) >= 3 * cells) return side;
  }
  return std::nullopt;
}

std::string cure_for_thin_part(const Silhouette& silhouette, const Patch& lost, double pixel,
                               bool join_corners) {
  if (lost.solid_reach == 0) return R"(it is faint, so lower "alpha" to 48, and perhaps "tolerance" too)";
  const double digit = std::pow(10, std::floor(std::log10(0.4 * pixel)));
  const double fine = std::floor(0.4 * pixel / digit) * digit;
  for (const bool joins : {join_corners, true}) {
    const auto islands = trace_fragments(silhouette.mask, pixel, fine, joins);
    if (islands && !lost_part(silhouette, *islands, pixel, fine)) {
      return "tolerance = " + spelled(fine) +
             (joins == join_corners ? " keeps it" : " with join_corners = true keeps it");
    }
  }
  return R"(no "tolerance" keeps it, so draw it thicker and joined to the rest, or raise "width")";
}

}  // namespace

std::optional<std::vector<Shape>> trace_fragments(const Mask& mask, double pixel, double tolerance,
                                                  bool join_corners) {
  auto islands = trace_mask(mask, {pixel, tolerance, 2 * tolerance * tolerance, join_corners});
  if (islands) std::erase_if(*islands, [](const Shape& island) { return live_hull(island) == nullptr; });
  return islands;
}

// A smoothed edge or a soft shadow fades within a few pixels, and translucent paint does not. So this counts
// the pixels whose neighbours have much the same alpha.
std::optional<int> alpha_that_keeps(const Silhouette& silhouette) {
  constexpr int kSameAlpha = 3;
  const auto& [mask, alphas, colour] = silhouette;
  std::vector<std::uint8_t> faint;
  std::vector<std::uint8_t> even;
  for (std::size_t i = 0; i < alphas.size(); ++i) {
    if (mask.solid[i] || alphas[i] < kFaintestAlpha) continue;
    faint.push_back(alphas[i]);
    const auto is_like = [&](std::size_t other) {
      return other < alphas.size() && std::abs(alphas[other] - alphas[i]) <= kSameAlpha;
    };
    if (is_like(i - 1) && is_like(i + 1) && is_like(i - mask.width) && is_like(i + mask.width))
      even.push_back(alphas[i]);
  }
  const std::size_t solids = std::ranges::count(mask.solid, true);
  const bool has_patch = even.size() >= 4 && 25 * even.size() >= solids;
  if (!has_patch && faint.size() <= solids) return std::nullopt;
  std::vector<std::uint8_t>& lost = has_patch ? even : faint;
  const auto low = lost.begin() + std::ssize(lost) / 10;
  std::ranges::nth_element(lost, low);
  return *low / 2;  // Its own smoothed edge is half covered at half its alpha.
}

std::vector<TraceAdvice> review_trace(const Silhouette& silhouette, const std::vector<Shape>& islands,
                                      double pixel, double tolerance, bool join_corners) {
  if (const std::optional<int> alpha = alpha_that_keeps(silhouette)) {
    return {{"alpha",
             "a translucent part is left out of the shape; alpha = " + std::to_string(*alpha) + " keeps it"}};
  }
  std::vector<TraceAdvice> advice;
  const std::string bodies = "it falls apart into " + std::to_string(islands.size()) + " bodies";
  if (const std::optional<int> side = sheet_frame_side(silhouette.mask, islands, pixel)) {
    const std::string size = std::to_string(*side);
    advice.push_back({"frame", bodies + ", and looks like a sheet; frame = [0, 0, " + size + ", " + size +
                                   "] takes its first frame"});
  }
  std::optional<Patch> lost = lost_part(silhouette, islands, pixel, tolerance);
  const auto joined = join_corners || islands.size() == 1
                          ? std::nullopt
                          : trace_fragments(silhouette.mask, pixel, tolerance, true);
  if (joined && joined->size() < islands.size()) {
    advice.push_back(
        {"join_corners", bodies + " where pixels meet only at a corner; join_corners = true makes it " +
                             std::to_string(joined->size())});
    lost = lost_part(silhouette, *joined, pixel, tolerance);
  }
  if (lost) {
    advice.push_back({lost->solid_reach == 0 ? "alpha" : "tolerance",
                      "a thin or small part at pixel (" + std::to_string(lost->furthest.x) + ", " +
                          std::to_string(lost->furthest.y) + ") is left out of the shape; " +
                          cure_for_thin_part(silhouette, *lost, pixel, join_corners)});
  }
  return advice;
}

}  // namespace kerf
