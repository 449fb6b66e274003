#include "server/arenas/trace_review.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "server/game/simulation/field.hpp"
#include "server/geometry/measure.hpp"
#include "server/settings/setting.hpp"

namespace kerf {
namespace {

constexpr int kFaintestAlpha = 24;  // Less than this is hardly seen, even as a large patch.
constexpr int kPlainAlpha = 64;     // From here on, even a line is plainly seen.
constexpr int kSmoothedEdge = 2;    // The most pixels over which a sharp edge is smoothed.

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

/// Takes out of `open` the pixels that hang together with `start`, by their sides or corners.
std::vector<Point> take_patch(Flags& open, Point start, const Mask& mask) {
  std::vector<Point> patch{start};
  open[start.y * mask.width + start.x] = 0;
  for (std::size_t next = 0; next < patch.size(); ++next) {
    const Point at = patch[next];
    for (int y = std::max(at.y - 1, 0); y <= std::min(at.y + 1, mask.height - 1); ++y) {
      for (int x = std::max(at.x - 1, 0); x <= std::min(at.x + 1, mask.width - 1); ++x) {
        if (std::exchange(open[y * mask.width + x], 0) != 0) patch.push_back({x, y});
      }
    }
  }
  return patch;
}

int longer_side_of(const std::vector<Point>& patch) {
  const Rect bounds = bounds_of(patch);
  return 1 + std::max(bounds.high.x - bounds.low.x, bounds.high.y - bounds.low.y);
}

/// In pixels. Anything shorter is a speck.
int least_part_size(const Mask& mask) { return std::clamp(std::max(mask.width, mask.height) / 25, 3, 100); }

/// The furthest pixel of a solid part that the islands leave out. Specks and the rim that the tolerance
/// shaves off do not count.
std::optional<Point> lost_part(const Silhouette& silhouette, const std::vector<Shape>& islands, double pixel,
                               double tolerance) {
  const Mask& mask = silhouette.mask;
  const Flags steps = steps_from(covered_by(islands, mask, pixel), mask);
  const auto steps_at = [&](Point at) { return steps[at.y * mask.width + at.x]; };
  const int rim = static_cast<int>(std::min(std::ceil(1.5 * tolerance / pixel), 100.0)) + 1;
  const auto is_lost = [&](Point at) { return mask.solid[at.y * mask.width + at.x] && steps_at(at) > rim; };
  Flags open(steps.size());
  for (std::size_t i = 0; i < open.size(); ++i) {
    // A smoothed line is solid only here and there, so its faint pixels hold it together.
    open[i] =
        steps[i] > 0 && (mask.solid[i] || (steps[i] > rim && silhouette.alphas[i] >= kPlainAlpha)) ? 1 : 0;
  }
  for (int y = 0; y < mask.height; ++y) {
    for (int x = 0; x < mask.width; ++x) {
      if (open[y * mask.width + x] == 0) continue;
      const std::vector<Point> patch = take_patch(open, {x, y}, mask);
      if (longer_side_of(patch) >= least_part_size(mask) && std::ranges::any_of(patch, is_lost))
        return std::ranges::max(patch, {}, steps_at);
    }
  }
  return std::nullopt;
}

/// Tells translucent paint from a shadow or a glow. Those stay near the solid pixels and fade away, while
/// paint ends at a sharp edge, reaches far out, or fills a hole.
class TranslucentPaint {
 public:
  explicit TranslucentPaint(const Silhouette& silhouette)
      : mask_{silhouette.mask},
        alphas_{silhouette.alphas},
        steps_{steps_from({mask_.solid.begin(), mask_.solid.end()}, mask_)},
        solids_{std::ranges::count(steps_, 0)},
        body_size_{std::sqrt(static_cast<double>(solids_))} {}

  /// The alphas of the pixels that show such paint.
  [[nodiscard]] Bytes alphas() const {
    Flags open(alphas_.size());
    for (std::size_t i = 0; i < open.size(); ++i)
      open[i] = steps_[i] > 0 && alphas_[i] >= kFaintestAlpha ? 1 : 0;
    Bytes found;
    for (int y = 0; y < mask_.height; ++y) {
      for (int x = 0; x < mask_.width; ++x) {
        if (open[y * mask_.width + x] == 0) continue;
        for (const Point at : paint_in(take_patch(open, {x, y}, mask_)))
          found.push_back(static_cast<std::uint8_t>(alpha_at(at.x, at.y)));
      }
    }
    return found;
  }

 private:
  static constexpr std::array<Point, 4> kDirections{{{1, 0}, {-1, 0}, {0, 1}, {0, -1}}};

  [[nodiscard]] std::vector<Point> paint_in(std::vector<Point> patch) const {
    const bool fills_hole = std::ranges::none_of(patch, [&](Point at) { return is_beside_clear(at); });
    if (fills_hole && std::ssize(patch) >= std::max<std::ptrdiff_t>(4, solids_ / 25)) return patch;
    const int reach = steps_at(std::ranges::max(patch, {}, [&](Point at) { return steps_at(at); }));
    // A hard shadow has a sharp edge too, but is a narrow band along the outline.
    if (8 * reach <= body_size_ && longer_side_of(patch) > 6 * reach) return {};
    std::erase_if(patch, [&](Point at) {
      return steps_at(at) <= kSmoothedEdge || !(is_far_out(at) || is_at_sharp_edge(at));
    });
    if (std::ssize(patch) < least_part_size(mask_)) return {};
    return patch;
  }

  [[nodiscard]] bool is_beside_clear(Point at) const {
    return std::ranges::any_of(
        kDirections, [&](Point way) { return alpha_at(at.x + way.x, at.y + way.y) < kFaintestAlpha; });
  }

  [[nodiscard]] bool is_far_out(Point at) const {
    const double far = alpha_at(at.x, at.y) >= kPlainAlpha ? body_size_ / 3 : body_size_;
    return steps_at(at) > std::min(far, 254.0);
  }

  /// The alpha drops to almost nothing on one side, and was not already falling on the other.
  [[nodiscard]] bool is_at_sharp_edge(Point at) const {
    const int alpha = alpha_at(at.x, at.y);
    return std::ranges::any_of(kDirections, [&](Point way) {
      const auto along = [&](int pixels) { return alpha_at(at.x + pixels * way.x, at.y + pixels * way.y); };
      // A faint glow is often cropped by the picture's border.
      if (alpha < kPlainAlpha && !is_inside(at.x + kSmoothedEdge * way.x, at.y + kSmoothedEdge * way.y))
        return false;
      return 4 * along(kSmoothedEdge) <= alpha && 2 * along(-kSmoothedEdge) <= 3 * alpha;
    });
  }

  [[nodiscard]] bool is_inside(int x, int y) const {
    return x >= 0 && y >= 0 && x < mask_.width && y < mask_.height;
  }
  [[nodiscard]] int alpha_at(int x, int y) const {
    return is_inside(x, y) ? alphas_[y * mask_.width + x] : 0;
  }
  [[nodiscard]] int steps_at(Point at) const { return steps_[at.y * mask_.width + at.x]; }

  const Mask& mask_;
  const Bytes& alphas_;
  Flags steps_;  // From the solid pixels.
  std::ptrdiff_t solids_;
  double body_size_;  // The side of a square of as many pixels as are solid.
};

/// Rows or columns of pixels, from `first` up to `end`.
struct PixelBand {
  int first = 0;
  int end = 0;

  [[nodiscard]] int size() const { return end - first; }
  [[nodiscard]] bool holds(int line) const { return first <= line && line < end; }
};

/// The runs of lines that are not clear, and that hold one of `marks`.
std::vector<PixelBand> marked_bands(const Flags& is_drawn, const std::vector<int>& marks) {
  std::vector<PixelBand> bands;
  for (int line = 0; line < std::ssize(is_drawn); ++line) {
    if (is_drawn[line] == 0) continue;
    if (bands.empty() || bands.back().end != line) bands.push_back({line, line});
    ++bands.back().end;
  }
  std::erase_if(bands, [&](PixelBand band) {
    return std::ranges::none_of(marks, [&](int mark) { return band.holds(mark); });
  });
  return bands;
}

/// The cell around the first band: of an even grid that has a cell for each, or else up to the first gap's
/// middle.
PixelBand first_cell(const std::vector<PixelBand>& bands, int extent) {
  if (bands.size() == 1) return {0, extent};
  for (int side = extent / static_cast<int>(bands.size()); side >= bands[0].size(); --side) {
    const auto fits = [&](PixelBand band) { return band.first / side == (band.end - 1) / side; };
    const auto share = [&](PixelBand a, PixelBand b) { return a.first / side == b.first / side; };
    if (extent % side == 0 && std::ranges::all_of(bands, fits) &&
        std::ranges::adjacent_find(bands, share) == bands.end())
      return {bands[0].first / side * side, (bands[0].first / side + 1) * side};
  }
  return {0, (bands[0].end + bands[1].first) / 2};
}

/// The first frame, if clear rows or columns separate islands of much the same size.
std::optional<PixelFrame> first_frame_of_sheet(const Silhouette& silhouette,
                                               const std::vector<Shape>& islands, double pixel) {
  if (islands.size() < 2) return std::nullopt;
  const Mask& mask = silhouette.mask;
  double largest = 0;
  for (const Shape& island : islands) largest = std::max(largest, area_of(island));
  std::vector<Point> middles;
  std::vector<int> middle_rows;
  for (const Shape& island : islands) {
    if (3 * area_of(island) <= largest) continue;
    const Rect bounds = bounds_of(island);
    const Vec2 middle = (in_pixels(bounds.low, mask, pixel) + in_pixels(bounds.high, mask, pixel)) * 0.5;
    middles.push_back({static_cast<int>(middle.x), static_cast<int>(middle.y)});
    middle_rows.push_back(middles.back().y);
  }
  const auto is_drawn = [&](int x, int y) {
    return mask.solid[y * mask.width + x] || silhouette.alphas[y * mask.width + x] >= kPlainAlpha;
  };
  const auto columns_in = [&](PixelBand row) {
    Flags drawn(mask.width);
    for (int y = row.first; y < row.end; ++y) {
      for (int x = 0; x < mask.width; ++x) {
        if (is_drawn(x, y)) drawn[x] = 1;
      }
    }
    std::vector<int> marks;
    for (const Point middle : middles) {
      if (row.holds(middle.y)) marks.push_back(middle.x);
    }
    return marked_bands(drawn, marks);
  };
  Flags drawn_rows(mask.height);
  for (int y = 0; y < mask.height; ++y) {
    for (int x = 0; x < mask.width; ++x) {
      if (is_drawn(x, y)) drawn_rows[y] = 1;
    }
  }
  const std::vector<PixelBand> rows = marked_bands(drawn_rows, middle_rows);
  std::size_t frames = 0;
  for (const PixelBand row : rows) frames += columns_in(row).size();
  if (frames < 2) return std::nullopt;
  const std::vector<PixelBand> columns = columns_in(rows[0]);
  if (columns.empty()) return std::nullopt;
  const PixelBand across = first_cell(columns, mask.width);
  const PixelBand down = first_cell(rows, mask.height);
  // Two islands may be one drawing, such as a pair of eyes. Frames are square, or cropped to their figures.
  const bool is_cropped = 2 * columns[0].size() >= across.size() && 2 * rows[0].size() >= down.size();
  if (frames == 2 && across.size() != down.size() && !is_cropped) return std::nullopt;
  return PixelFrame{across.first, down.first, across.size(), down.size()};
}

std::string cure_for_thin_part(const Silhouette& silhouette, double pixel, bool join_corners) {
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

std::optional<int> alpha_that_keeps(const Silhouette& silhouette) {
  Bytes lost = TranslucentPaint{silhouette}.alphas();
  if (lost.empty()) return std::nullopt;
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
  if (const std::optional<PixelFrame> frame = first_frame_of_sheet(silhouette, islands, pixel)) {
    advice.push_back({"frame", bodies + ", and looks like a sheet; frame = [" + std::to_string(frame->x) +
                                   ", " + std::to_string(frame->y) + ", " + std::to_string(frame->width) +
                                   ", " + std::to_string(frame->height) + "] takes its first frame"});
  }
  std::optional<Point> lost = lost_part(silhouette, islands, pixel, tolerance);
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
    advice.push_back({"tolerance", "a thin or small part at pixel (" + std::to_string(lost->x) + ", " +
                                       std::to_string(lost->y) + ") is left out of the shape; " +
                                       cure_for_thin_part(silhouette, pixel, join_corners)});
  }
  return advice;
}

}  // namespace kerf
