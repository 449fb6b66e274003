#include "server/arenas/outline_repair.hpp"

#include <algorithm>
#include <cstdlib>

#include "server/aiming/paths.hpp"
#include "server/geometry/measure.hpp"
#include "server/geometry/predicates.hpp"
#include "server/settings/setting.hpp"

namespace kerf {
namespace {

constexpr std::size_t kMaxMendedMeetings = 256;  // More is a scribble, and no slip of the hand.
constexpr std::int64_t kLeastLobes = 100;        // A loop may go if this many of it fit into its ring's area.

/// The ring with a vertex at each point where it meets itself. Empty if there are too many.
std::optional<Ring> with_meetings(const Ring& ring) {
  const auto end_of = [&](std::size_t edge) { return ring[(edge + 1) % ring.size()]; };
  std::vector<std::vector<Point>> added(ring.size());
  std::size_t meetings = 0;
  for (std::size_t i = 0; i < ring.size(); ++i) {
    for (std::size_t j = 0; j < ring.size(); ++j) {
      if (ring[j] != ring[i] && ring[j] != end_of(i) && exact::on_segment(ring[i], end_of(i), ring[j])) {
        added[i].push_back(ring[j]);
      } else if (i < j && exact::segments_cross(ring[i], end_of(i), ring[j], end_of(j))) {
        const auto before = static_cast<double>(exact::turn(ring[j], end_of(j), ring[i]));
        const auto after = static_cast<double>(exact::turn(ring[j], end_of(j), end_of(i)));
        const Vec2 from = to_metres(ring[i]);
        added[i].push_back(
            nearest_on_grid(from + (to_metres(end_of(i)) - from) * (before / (before - after))));
        added[j].push_back(added[i].back());
      } else {
        continue;
      }
      if (++meetings > kMaxMendedMeetings) return std::nullopt;
    }
  }
  Ring noded;
  for (std::size_t i = 0; i < ring.size(); ++i) {
    std::ranges::sort(added[i], {},
                      [&](Point point) { return length(to_metres(point) - to_metres(ring[i])); });
    noded.push_back(ring[i]);
    noded.insert(noded.end(), added[i].begin(), added[i].end());
  }
  return noded;
}

/// Splits a ring at each point that it comes back to. Largest first.
std::vector<Ring> loops_of(const Ring& noded) {
  std::vector<Ring> loops;
  Ring open;
  for (const Point point : noded) {
    const auto earlier = std::ranges::find(open, point);
    if (open.end() - earlier > 1) loops.emplace_back(earlier, open.end());
    open.erase(earlier, open.end());
    open.push_back(point);
  }
  loops.push_back(std::move(open));
  std::ranges::sort(loops, {},
                    [](const Ring& loop) { return std::pair{-std::abs(twice_area(loop)), loop.front()}; });
  return loops;
}

std::string near(Point point) {
  const auto rounded = [](double metres) { return spelled(std::round(metres * 1000) / 1000); };
  return " near (" + rounded(to_metres(point).x) + ", " + rounded(to_metres(point).y) + ")";
}

}  // namespace

std::optional<RepairedShape> repair_outline(const RawShape& rings) {
  Shape mended;
  std::vector<std::string> mends;
  std::string spike;
  for (const std::vector<Vec2>& points : rings) {
    Ring ring(points.size());
    std::ranges::transform(points, ring.begin(), nearest_on_grid);
    const std::optional<Ring> noded = with_meetings(ring);
    if (!noded) return std::nullopt;
    const std::vector<Ring> loops = loops_of(*noded);
    const Ring& main = loops.front();
    const auto is_inside = [&](Point point) { return locate(main, point) == Whereabouts::kInside; };
    mended.push_back(main);
    for (const Ring& loop : std::span{loops}.subspan(1)) {
      const std::int64_t area = std::abs(twice_area(loop));
      const bool is_small = area <= std::abs(twice_area(main)) / kLeastLobes;
      if (area == 0) {
        spike = "a spike of no width" + near(loop.back()) + " is left out";
      } else if (&points == rings.data() && (!is_small || std::ranges::all_of(loop, is_inside))) {
        mended.push_back(loop);
        mends.push_back("the part that a seam leads to" + near(loop[0]) + " is made a hole");
      } else if (is_small) {
        mends.push_back("an overshoot" + near(loop[0]) + " is cut off");
      } else {
        return std::nullopt;
      }
    }
  }
  // A seam has no width either, so a spike is named only if there is nothing else.
  if (mends.empty()) mends.push_back(spike);
  OrRefusal<Shape> shape = make_shape(mended);
  if (shape.index() != 0) return std::nullopt;
  const std::string more = mends.size() > 1 ? ", and " + std::to_string(mends.size() - 1) + " more" : "";
  return RepairedShape{std::get<Shape>(std::move(shape)), mends.front() + more};
}

}  // namespace kerf
