#include "server/geometry/simplifier.hpp"

#include <algorithm>

namespace kerf::convex {

using exact::turn;

void Deviation::include(exact::Segment chord, Point point) {
  const exact::Step along = chord.direction();
  const std::int64_t side = turn(chord.from, chord.to, point);
  const std::int64_t ahead = dot(along, exact::step(chord.from, point));
  double distance = 0;
  if (ahead <= 0 || ahead >= dot(along, along)) {
    distance = length(as_vector(exact::step(ahead <= 0 ? chord.from : chord.to, point)));
  } else {
    distance = static_cast<double>(std::abs(side)) / length(as_vector(along));
  }
  double& worst = side < 0 ? shaved : filled;
  worst = std::max(worst, distance);
}

void Simplifier::assign(const Shape& shape) {
  points_.clear();
  vertices_.clear();
  loops_.clear();
  looked_at_ = 0;
  for (const Ring& ring : shape) {
    const auto begin = static_cast<std::uint32_t>(points_.size());
    const auto size = static_cast<std::uint32_t>(ring.size());
    points_.insert(points_.end(), ring.begin(), ring.end());
    double perimeter = 0;
    for (std::uint32_t i = 0; i < size; ++i) {
      vertices_.push_back({begin + (i == 0 ? size : i) - 1, begin + (i + 1 == size ? 0 : i + 1)});
      perimeter += length(as_vector(exact::step(ring[i], points_[vertices_.back().next])));
    }
    loops_.push_back(
        {begin, begin + size, begin, size, static_cast<double>(std::abs(twice_area(ring))) / perimeter});
    for (std::uint32_t i = begin; i < begin + size; ++i) measure_removal(loops_.back(), i);
  }
  tree_.build(points_);
}

void Simplifier::measure_removal(const Loop& loop, std::uint32_t index) {
  Vertex& vertex = vertices_[index];
  const exact::Segment chord{points_[vertex.previous], points_[vertex.next]};
  const auto after = [&](std::uint32_t i) { return i + 1 == loop.end ? loop.begin : i + 1; };
  vertex.blocker = kNone;
  vertex.without = {};
  for (std::uint32_t i = after(vertex.previous); i != vertex.next; i = after(i), looked_at_ += 2) {
    vertex.without.include(chord, points_[i]);
  }
}

/// Rings stay apart if the triangle that a removal sweeps holds no other vertex.
bool Simplifier::is_blocked(std::uint32_t index) {
  Vertex& vertex = vertices_[index];
  if (vertex.blocker != kNone && !vertices_[vertex.blocker].removed) return true;
  vertex.blocker = kNone;
  Point a = points_[vertex.previous];
  const Point b = points_[index];
  Point c = points_[vertex.next];
  if (turn(a, b, c) == 0) return false;
  if (turn(a, b, c) < 0) std::swap(a, c);
  looked_at_ += tree_.search(exact::joined(exact::box_of(a, b), {c, c}), [&](std::uint32_t i) {
    const Point p = points_[i];
    if (vertices_[i].removed || turn(c, a, p) < 0 || turn(a, b, p) < 0 || turn(b, c, p) < 0) return;
    if (i != index && p != a && p != c) vertex.blocker = i;
  });
  return vertex.blocker != kNone;
}

/// Makes one pass round the ring. It skips the vertex after each that it removes, so that chords grow evenly.
bool Simplifier::remove_vertices(Loop& loop, Deviation limit) {
  const std::uint32_t size_before = loop.size;
  looked_at_ += size_before;
  std::uint32_t index = loop.first;
  for (std::uint32_t seen = 0; seen < size_before && loop.size > 3; ++seen, index = vertices_[index].next) {
    Vertex& vertex = vertices_[index];
    if (!vertex.without.within(limit) || is_blocked(index)) continue;
    vertex.removed = true;
    vertices_[vertex.previous].next = vertex.next;
    vertices_[vertex.next].previous = vertex.previous;
    measure_removal(loop, vertex.previous);
    measure_removal(loop, vertex.next);
    --loop.size;
    loop.first = index = vertex.next;
    ++seen;
  }
  return loop.size < size_before;
}

void Simplifier::simplify(Deviation limit) {
  for (bool changed = true; changed;) {
    changed = false;
    for (Loop& loop : loops_) changed = remove_vertices(loop, limit) || changed;
  }
}

bool Simplifier::fill_holes(double thickness) {
  const auto fills = [&](const Loop& loop) { return loop.begin > 0 && loop.thickness <= thickness; };
  for (const Loop& loop : loops_) {
    if (!fills(loop)) continue;
    for (std::uint32_t i = loop.begin; i < loop.end; ++i) vertices_[i].removed = true;
  }
  return std::erase_if(loops_, fills) > 0;
}

std::size_t Simplifier::least_parts(std::size_t max_vertices) const {
  std::size_t convex = 0;
  std::size_t reflex = 0;
  for (const Loop& loop : loops_) {
    for (std::uint32_t seen = 0, i = loop.first; seen < loop.size; ++seen, i = vertices_[i].next) {
      ++(turn(points_[vertices_[i].previous], points_[i], points_[vertices_[i].next]) < 0 ? reflex : convex);
    }
  }
  // A diagonal resolves two reflex corners at most, and makes one more part unless it opens a hole.
  const std::size_t diagonals = (reflex + 1) / 2;
  const std::size_t holes = loops_.size() - 1;
  return std::max(convex / max_vertices, 1 + diagonals - std::min(diagonals, holes));
}

const Shape& Simplifier::shape() {
  shape_.resize(loops_.size());
  for (std::size_t ring = 0; ring < loops_.size(); ++ring) {
    shape_[ring].clear();
    for (std::uint32_t i = loops_[ring].first; shape_[ring].size() < loops_[ring].size;
         i = vertices_[i].next) {
      shape_[ring].push_back(points_[i]);
    }
  }
  return shape_;
}

}  // namespace kerf::convex
