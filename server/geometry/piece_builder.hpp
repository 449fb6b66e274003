// The last stage of a cut: joins the rounded edges of each face into valid shapes. Where a face has collapsed
// its edges cancel, and where it is pinched it comes apart.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "server/geometry/predicates.hpp"

namespace kerf::exact {

class PieceBuilder {
 public:
  void clear() { edges_.clear(); }

  /// An edge with `face` on its left, which runs through the starts of `via`; those must outlive build().
  /// Edges of one face meet only at their ends, or else are straight and coincide.
  void add(std::uint32_t face, Point from, std::span<const Segment> via, Point to) {
    edges_.push_back({from, to, via, face});
  }

  /// Canonical shapes, largest first; none unless there are two or more.
  [[nodiscard]] std::vector<Shape> build(std::uint64_t& work);

 private:
  static constexpr std::uint32_t kNone = UINT32_MAX;

  /// A corner is a point of one face. It is identified by the index of the first edge that leaves it.
  struct Edge {
    Point from;
    Point to;
    std::span<const Segment> via;
    std::uint32_t face = 0;
    std::uint32_t corner = kNone;   // At `from`.
    std::uint32_t sibling = kNone;  // The next edge that leaves the same corner.
    std::uint32_t target = kNone;   // The corner at `to`.
    std::uint32_t on_path = kNone;  // For a corner, its index in the path being traced.
    bool cancelled = false;
    bool traced = false;

    [[nodiscard]] Step leaving() const { return step(from, via.empty() ? to : via.front().from); }
    [[nodiscard]] Step arriving() const { return step(via.empty() ? from : via.back().from, to); }
  };

  struct Loop {
    std::uint32_t face = 0;
    std::uint32_t begin = 0;  // In points_.
    std::uint32_t size = 0;
    std::int64_t twice_area = 0;  // Negative for a hole.
  };

  struct Piece {
    std::int64_t twice_area = 0;
    Shape shape;
  };

  [[nodiscard]] std::uint32_t& slot_of(std::uint32_t face, Point point);
  void find_corners();
  std::uint64_t cancel_opposites();
  [[nodiscard]] std::uint32_t next_after(const Edge& edge) const;
  void trace_from(std::uint32_t first);
  void close_loop(std::uint32_t from_path_index);
  std::uint64_t make_pieces();

  std::vector<Edge> edges_;
  std::vector<std::uint32_t> corners_;  // A hash table with open addressing.
  std::vector<std::uint32_t> path_;
  std::vector<Point> points_;
  std::vector<Loop> loops_;
  std::vector<Piece> pieces_;
};

}  // namespace kerf::exact
