#include "server/geometry/snap_rounding.hpp"

#include <algorithm>
#include <functional>
#include <utility>

namespace kerf::exact {
namespace {

/// Whether the line passes a pixel other than the one at its end. A pixel holds its lower and left sides.
inline bool passes_pixel(Segment line, Point pixel) {
  const Step along = line.direction();
  const std::int64_t twice_off = 2 * turn(line.from, line.to, pixel);
  const std::int64_t reach = std::abs(along.x) + std::abs(along.y);
  if (std::abs(twice_off) > reach) return false;
  if (std::abs(twice_off) == reach && twice_off != along.x - along.y)
    return false;  // The line touches only a corner that belongs to another pixel.
  return in_box(line.from, line.to, pixel) && pixel != line.to;
}

}  // namespace

SnapRounding::Snap::Snap(std::uint32_t on_line, Segment segment, Point at)
    : line{on_line},
      progress{(segment.to.x < segment.from.x ? -at.x : at.x) +
               (segment.to.y < segment.from.y ? -at.y : at.y)},
      pixel{at} {}

void SnapRounding::find(const Lines& lines, std::span<const Point> junctions, std::uint64_t& work) {
  snaps_.clear();
  is_bent_.assign(lines.size(), 0);
  is_hot_.assign(lines.rim.size(), 0);
  std::uint64_t looked_at = heat_all(junctions, lines);
  while (!newly_bent_.empty()) {
    const std::uint32_t line = newly_bent_.back();
    newly_bent_.pop_back();
    looked_at += heat_vertices_near(line, lines);
  }
  if (!std::ranges::is_sorted(snaps_, std::less{})) std::ranges::sort(snaps_, std::less{});
  work += looked_at / 4 + 3 * snaps_.size();
}

void SnapRounding::follow(const Lines& lines, std::span<const Border> borders, PieceBuilder& builder) const {
  auto snap = snaps_.begin();
  for (const Border& border : borders) {
    Snap from{border.first_line, lines[border.first_line], border.from};
    const auto go_to = [&](const Snap& to) {
      // Every hot vertex is a snap, so the vertices between two snaps belong to this border alone.
      std::span<const Segment> via;
      if (to.line > from.line) via = std::span{lines.rim.edges}.subspan(from.line + 1, to.line - from.line);
      if (!via.empty() && via.back().from == to.pixel) via = via.first(via.size() - 1);
      // Out to one vertex and straight back is a spike that has collapsed.
      if (from.pixel != to.pixel || via.size() > 1) {
        builder.add(border.left, from.pixel, via, to.pixel);
        if (border.right != kNoFace) builder.add(border.right, to.pixel, {}, from.pixel);
      }
      from = to;
    };
    const Snap end{border.last_line, lines[border.last_line], border.to};
    for (; snap != snaps_.end() && !(end < *snap); ++snap) {
      if (from < *snap) go_to(*snap);
    }
    go_to(end);
  }
}

/// Goes from each pixel to the lines or from each line to the pixels, whichever takes fewer searches.
std::uint64_t SnapRounding::heat_all(std::span<const Point> pixels, const Lines& lines) {
  std::uint64_t looked_at = 0;
  if (4 * pixels.size() <= lines.size()) {
    for (const Point pixel : pixels) looked_at += heat(pixel, lines);
    return looked_at;
  }
  junction_tree_.build(pixels);
  for (std::uint32_t line = 0; line < lines.size(); ++line) {
    const Segment segment = lines[line];
    const auto earlier = std::ssize(snaps_);
    looked_at += junction_tree_.search(segment, [&](std::uint32_t i) {
      if (passes_pixel(segment, pixels[i])) snap_to(pixels[i], line, segment);
    });
    std::sort(snaps_.begin() + earlier, snaps_.end());  // Much cheaper than sorting them all at the end.
  }
  return looked_at;
}

std::uint64_t SnapRounding::heat(Point pixel, const Lines& lines) {
  const auto consider = [&](std::uint32_t line) {
    if (passes_pixel(lines[line], pixel)) snap_to(pixel, line, lines[line]);
  };
  const std::uint64_t looked_at = lines.rim.tree.search(Rect{pixel, pixel}, consider);
  for (std::uint32_t line = lines.rim.size(); line < lines.size(); ++line) consider(line);
  return looked_at + lines.stroke.size();
}

void SnapRounding::snap_to(Point pixel, std::uint32_t line, Segment segment) {
  snaps_.emplace_back(line, segment, pixel);
  if (turn(segment.from, segment.to, pixel) != 0 && std::exchange(is_bent_[line], 1) == 0) {
    newly_bent_.push_back(line);
  }
}

std::uint64_t SnapRounding::heat_vertices_near(std::uint32_t bent_line, const Lines& lines) {
  const Segment bent = lines[bent_line];
  std::uint64_t looked_at = 0;
  const std::uint64_t searched = lines.rim.tree.search(bent, [&](std::uint32_t vertex) {
    const Point pixel = lines.rim.edges[vertex].from;
    if (passes_pixel(bent, pixel) && pixel != bent.from && std::exchange(is_hot_[vertex], 1) == 0) {
      looked_at += heat(pixel, lines);
    }
  });
  return looked_at + searched;
}

}  // namespace kerf::exact
