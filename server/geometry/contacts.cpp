#include "server/geometry/contacts.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace kerf::exact {
namespace {

/// The point must be on the line.
Fraction fraction_at(Segment line, Point point) {
  const Step along = line.direction();
  return {dot(step(line.from, point), along), dot(along, along)};
}

/// The lines must not be parallel.
Fraction fraction_at(Segment line, Segment other) {
  return {turn(line.from, other.from, other.to), cross(line.direction(), other.direction())};
}

}  // namespace

void Lines::assign(const Shape& shape, std::span<const Point> points) {
  rim.assign(shape);
  stroke.clear();
  for (std::size_t i = 1; i < points.size(); ++i) {
    Segment merged{std::min(points[i - 1], points[i]), std::max(points[i - 1], points[i])};
    if (merged.from == merged.to) continue;
    std::erase_if(stroke, [&](Segment earlier) {
      const bool joins = turn(merged.from, merged.to, earlier.from) == 0 &&
                         turn(merged.from, merged.to, earlier.to) == 0 && earlier.from <= merged.to &&
                         merged.from <= earlier.to;
      if (joins) merged = {std::min(merged.from, earlier.from), std::max(merged.to, earlier.to)};
      return joins;
    });
    stroke.push_back(merged);
  }
}

bool Contacts::find(const Shape& shape, const Lines& lines, std::uint64_t& work) {
  found_.clear();
  nodes_ = 0;
  for (std::uint32_t line = lines.rim.size(); line < lines.size(); ++line) {
    work += lines.rim.tree.search(lines[line], [&](std::uint32_t edge) { meet_edge(lines, line, edge); }) / 2;
  }
  stroke_meets_rim_ = nodes_ > 0;
  const bool may_loop = lines.stroke.size() >= 3;
  if (nodes_ < 2 && !may_loop) return false;
  if (!stroke_meets_rim_ && locate(shape, lines.stroke.front().from) != Whereabouts::kInside) return false;

  meet_stroke_with_itself(lines);
  for (std::uint32_t ring = 0; ring < lines.rim.rings(); ++ring) add(lines.rim.ring_starts[ring], Fraction{});
  if (lines.rim.rings() > 1) work += meet_rings_with_each_other(lines.rim);
  put_in_order(lines.size());
  work += lines.stroke.size() * lines.stroke.size() / 4 + 3 * found_.size();
  return true;
}

void Contacts::add(std::uint32_t line, Fraction at) { found_.push_back({at, line, nodes_++}); }

void Contacts::add(std::uint32_t line, Fraction at, std::uint32_t other_line, Fraction other_at) {
  found_.push_back({other_at, other_line, nodes_});
  add(line, at);
}

void Contacts::meet_edge(const Lines& lines, std::uint32_t stroke_line, std::uint32_t edge) {
  const Segment blade = lines[stroke_line];
  const Segment side = lines.rim.edges[edge];
  const int start = sign(turn(blade.from, blade.to, side.from));
  const int end = sign(turn(blade.from, blade.to, side.to));
  if (start * end < 0) {
    if (sign(turn(side.from, side.to, blade.from)) != sign(turn(side.from, side.to, blade.to))) {
      add(edge, fraction_at(side, blade), stroke_line, fraction_at(blade, side));
    }
  } else if (start == 0) {
    const auto add_at = [&](Point p) { add(edge, fraction_at(side, p), stroke_line, fraction_at(blade, p)); };
    if (in_box(blade.from, blade.to, side.from)) add_at(side.from);
    for (const Point tip : {blade.from, blade.to}) {
      if (end == 0 && tip != side.to && in_box(side.from, side.to, tip)) add_at(tip);
    }
  }
}

void Contacts::meet_stroke_with_itself(const Lines& lines) {
  for (std::uint32_t line = lines.rim.size(); line < lines.size(); ++line) {
    const Segment a = lines[line];
    add(line, Fraction{});
    add(line, Fraction{1, 1});
    for (std::uint32_t earlier = lines.rim.size(); earlier < line; ++earlier) {
      const Segment b = lines[earlier];
      if (segments_meet(a.from, a.to, b.from, b.to)) add(line, fraction_at(a, b), earlier, fraction_at(b, a));
    }
  }
}

std::uint64_t Contacts::meet_rings_with_each_other(const Rim& rim) {
  std::uint64_t looked_at = 0;
  for (std::uint32_t vertex = 0; vertex < rim.size(); ++vertex) {
    const Point p = rim.edges[vertex].from;
    bool has_twin = false;  // One link to an earlier vertex at the same point joins all that are there.
    looked_at += rim.tree.search(Rect{p, p}, [&](std::uint32_t edge) {
      const Segment side = rim.edges[edge];
      if (!on_segment(side.from, side.to, p) || p == side.to) return;
      if (p == side.from && (edge >= vertex || std::exchange(has_twin, true))) return;
      add(edge, fraction_at(side, p), vertex, Fraction{});
    });
  }
  return looked_at / 4;
}

void Contacts::put_in_order(std::uint32_t lines) {
  first_stop_.assign(lines + 1, 0);
  for (const Stop& stop : found_) ++first_stop_[stop.line];
  std::partial_sum(first_stop_.begin(), first_stop_.end(), first_stop_.begin());
  stops_.resize(found_.size());
  for (const Stop& stop : found_) stops_[--first_stop_[stop.line]] = stop;

  same_node_.reset(nodes_);
  std::uint32_t kept = 0;
  for (std::uint32_t line = 0; line < lines; ++line) {
    const std::uint32_t begin = std::exchange(first_stop_[line], kept);
    const std::uint32_t end = first_stop_[line + 1];
    if (begin == end) continue;
    std::sort(stops_.begin() + begin, stops_.begin() + end,
              [](const Stop& a, const Stop& b) { return a.at < b.at; });
    for (std::uint32_t i = begin; i < end; ++i) {
      if (i == begin || stops_[kept - 1].at < stops_[i].at) {
        stops_[kept++] = stops_[i];
      } else {
        same_node_.unite(stops_[kept - 1].node, stops_[i].node);
      }
    }
  }
  first_stop_[lines] = kept;
  stops_.resize(kept);
  for (Stop& stop : stops_) stop.node = same_node_.find(stop.node);
}

}  // namespace kerf::exact
