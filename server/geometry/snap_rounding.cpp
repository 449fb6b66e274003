#include "kerf/server/geometry/snap_rounding.hpp"

#include <algorithm>
#include <utility>

namespace kerf::exact {
namespace {

/// Whether the line passes a pixel other than those at its ends. A pixel holds its lower and left sides.
inline bool passes_pixel(Segment line, Point pixel) {
  const Step along = line.direction();
  const std::int64_t twice_off = 2 * turn(line.from, line.to, pixel);
  const std::int64_t reach = std::abs(along.x) + std::abs(along.y);
  if (std::abs(twice_off) > reach) return false;
  if (std::abs(twice_off) == reach && twice_off != along.x - along.y)
    return false;  // A corner that is not its own.
  return in_box(line.from, line.to, pixel) && pixel != line.from && pixel != line.to;
}

}  // namespace

void SnapRounding::find(const Lines& lines, std::span<const Point> junctions, std::uint64_t& work) {
  const auto in_order = [](const Snap& a, const Snap& b) {
    return a.line != b.line ? a.line < b.line : a.progress < b.progress;
  };
  snaps_.clear();
  is_bent_.assign(lines.size(), 0);
  is_hot_.assign(lines.rim.size(), 0);
  junction_tree_.build(junctions);

  std::uint64_t looked_at = 0;
  for (std::uint32_t line = 0; line < lines.size(); ++line) {
    const Segment segment = lines[line];
    const auto earlier = std::ssize(snaps_);
    looked_at += junction_tree_.search(segment, [&](std::uint32_t i) {
      if (passes_pixel(segment, junctions[i])) snap_to(junctions[i], line, segment);
    });
    if (std::ssize(snaps_) > earlier + 1) std::sort(snaps_.begin() + earlier, snaps_.end(), in_order);
  }

  const auto ordered = std::ssize(snaps_);
  while (!newly_bent_.empty()) {
    const std::uint32_t line = newly_bent_.back();
    newly_bent_.pop_back();
    looked_at += heat_vertices_near(line, lines);
  }
  if (std::ssize(snaps_) > ordered) std::ranges::sort(snaps_, in_order);
  work += looked_at / 4 + 2 * snaps_.size();
}

void SnapRounding::snap_to(Point pixel, std::uint32_t line, Segment segment) {
  snaps_.push_back({line, progress(segment, pixel), pixel});
  if (turn(segment.from, segment.to, pixel) != 0 && std::exchange(is_bent_[line], 1) == 0) {
    newly_bent_.push_back(line);
  }
}

std::uint64_t SnapRounding::heat_vertices_near(std::uint32_t bent_line, const Lines& lines) {
  const Segment bent = lines[bent_line];
  std::uint64_t looked_at = 0;
  const std::uint64_t searched = lines.rim.tree.search(bent, [&](std::uint32_t vertex) {
    const Point pixel = lines.rim.edges[vertex].from;
    if (!passes_pixel(bent, pixel) || std::exchange(is_hot_[vertex], 1) != 0) return;
    const auto consider = [&](std::uint32_t line) {
      if (passes_pixel(lines[line], pixel)) snap_to(pixel, line, lines[line]);
    };
    looked_at += lines.rim.tree.search(GridBounds{pixel, pixel}, consider) + lines.stroke.size();
    for (std::uint32_t line = lines.rim.size(); line < lines.size(); ++line) consider(line);
  });
  return looked_at + searched;
}

}  // namespace kerf::exact
