#include "server/geometry/convex_division.hpp"

#include <algorithm>

#include "server/geometry/predicates.hpp"
#include "server/geometry/triangles.hpp"

namespace kerf::convex {
namespace {

/// Whether `p` is strictly inside the circle through the anticlockwise triangle abc.
bool in_circumcircle(Point a, Point b, Point c, Point p) {
  const exact::Step u = exact::step(p, a);
  const exact::Step v = exact::step(p, b);
  const exact::Step w = exact::step(p, c);
  return exact::Wide{dot(u, u)} * cross(v, w) + exact::Wide{dot(v, v)} * cross(w, u) +
             exact::Wide{dot(w, w)} * cross(u, v) >
         0;
}

bool is_convex_or_straight(Point a, Point b, Point c) {
  const std::int64_t turn = exact::turn(a, b, c);
  return turn > 0 || (turn == 0 && dot(exact::step(a, b), exact::step(b, c)) > 0);
}

}  // namespace

void Division::divide(const Shape& shape, std::uint64_t& work) {
  load_triangles(shape);
  work += 8 * sides_.size() + flip_to_delaunay();
  drop_spare_diagonals();
  list_polygons();
}

void Division::link(std::uint32_t side, std::uint32_t next) {
  sides_[side].next = next;
  sides_[next].previous = side;
}

void Division::load_triangles(const Shape& shape) {
  points_.clear();
  sides_.clear();
  ranked_.clear();
  for (const Ring& ring : shape) points_.insert(points_.end(), ring.begin(), ring.end());
  for (const TriangleIndices& triangle : triangulate(shape)) {
    const auto first = static_cast<std::uint32_t>(sides_.size());
    for (std::uint32_t i = 0; i < 3; ++i) {
      sides_.push_back({points_[triangle[i]], first + (i + 2) % 3, first + (i + 1) % 3});
      const auto [low, high] = std::minmax(triangle[i], triangle[(i + 1) % 3]);
      ranked_.push_back({std::int64_t{low} << 32 | high, first + i});
    }
  }
  std::ranges::sort(ranked_, [](const Ranked& a, const Ranked& b) { return a.rank < b.rank; });
  for (std::size_t i = 1; i < ranked_.size(); ++i) {
    if (ranked_[i - 1].rank != ranked_[i].rank) continue;
    sides_[ranked_[i - 1].side].twin = ranked_[i].side;
    sides_[ranked_[i].side].twin = ranked_[i - 1].side;
    flip_candidates_.push_back(std::min(ranked_[i - 1].side, ranked_[i].side));
  }
}

std::uint64_t Division::flip_to_delaunay() {
  std::uint64_t tested = 0;
  for (; !flip_candidates_.empty(); ++tested) {
    const std::uint32_t ab = flip_candidates_.back();
    flip_candidates_.pop_back();
    const std::uint32_t ba = sides_[ab].twin;
    if (ba == kNone) continue;
    const std::uint32_t bc = sides_[ab].next;
    const std::uint32_t ca = sides_[ab].previous;
    const std::uint32_t ad = sides_[ba].next;
    const std::uint32_t db = sides_[ba].previous;
    if (!in_circumcircle(sides_[ab].from, sides_[bc].from, sides_[ca].from, sides_[db].from)) continue;
    sides_[ab].from = sides_[db].from;
    sides_[ba].from = sides_[ca].from;
    for (const auto& [first, second, third] : {std::array{ab, ca, ad}, std::array{ba, db, bc}}) {
      link(first, second);
      link(second, third);
      link(third, first);
    }
    flip_candidates_.insert(flip_candidates_.end(), {bc, ca, ad, db});
  }
  return tested;
}

void Division::drop_spare_diagonals() {
  ranked_.clear();
  for (std::uint32_t side = 0; side < sides_.size(); ++side) {
    if (sides_[side].twin > side) continue;
    const exact::Step along = exact::step(sides_[side].from, end_of(side));
    ranked_.push_back({-dot(along, along), side});
  }
  std::ranges::sort(ranked_);
  for (const Ranked& diagonal : ranked_) {
    Side& there = sides_[diagonal.side];
    Side& back = sides_[there.twin];
    if (is_convex_or_straight(sides_[there.previous].from, there.from, end_of(back.next)) &&
        is_convex_or_straight(sides_[back.previous].from, back.from, end_of(there.next))) {
      link(there.previous, back.next);
      link(back.previous, there.next);
      there.gone = back.gone = true;
    }
  }
}

void Division::list_polygons() {
  corners_.clear();
  starts_.assign(1, 0);
  for (std::uint32_t first = 0; first < sides_.size(); ++first) {
    if (sides_[first].gone) continue;
    for (std::uint32_t i = first; !sides_[i].gone; i = sides_[i].next) {
      Side& side = sides_[i];
      side.gone = true;
      if (exact::turn(sides_[side.previous].from, side.from, end_of(i)) != 0) corners_.push_back(side.from);
    }
    starts_.push_back(corners_.size());
  }
}

}  // namespace kerf::convex
