// Simplifies a shape by removing vertices, more at each call, and keeps it valid throughout.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "server/geometry/box_tree.hpp"

namespace kerf::convex {

/// How far, in steps, the true rim lies from a chord that stands in for it.
struct Deviation {
  double shaved = 0;  // On the chord's right: the chord leaves that much of the shape out.
  double filled = 0;

  /// Widens the deviation to cover one more point of the true rim.
  void include(exact::Segment chord, Point point);
  [[nodiscard]] bool within(Deviation limit) const {
    return shaved <= limit.shaved && filled <= limit.filled;
  }
};

class Simplifier {
 public:
  /// `shape` must be canonical.
  void assign(const Shape& shape);

  /// Removes every vertex that can go without passing `limit`, measured from the shape as it was assigned.
  void simplify(Deviation limit);
  /// Fills the holes whose mean thickness is at most this, and tells whether there were any.
  bool fill_holes(double thickness);

  /// A lower bound on the convex polygons of `max_vertices` that the simplified shape divides into.
  [[nodiscard]] std::size_t least_parts(std::size_t max_vertices) const;
  /// Valid and wound as a canonical shape is. It lives until the next call.
  [[nodiscard]] const Shape& shape();
  [[nodiscard]] std::uint64_t work() const { return looked_at_ / 3; }

 private:
  static constexpr std::uint32_t kNone = UINT32_MAX;

  struct Vertex {
    std::uint32_t previous = 0;
    std::uint32_t next = 0;
    std::uint32_t blocker = kNone;  // A vertex that was found in the way of its removal.
    bool removed = false;
    Deviation without;  // What its removal would cost.
  };

  struct Loop {
    std::uint32_t begin = 0;
    std::uint32_t end = 0;
    std::uint32_t first = 0;  // Any vertex that has not been removed.
    std::uint32_t size = 0;
    double thickness = 0;
  };

  void measure_removal(const Loop& loop, std::uint32_t index);
  [[nodiscard]] bool is_blocked(std::uint32_t index);
  bool remove_vertices(Loop& loop, Deviation limit);

  std::vector<Point> points_;
  std::vector<Vertex> vertices_;
  std::vector<Loop> loops_;
  exact::BoxTree tree_;
  Shape shape_;
  std::uint64_t looked_at_ = 0;
};

}  // namespace kerf::convex
