// Divides a shape into few convex polygons, exactly: Hertel and Mehlhorn's method, which drops the diagonals
// that a triangulation can spare. Delaunay triangles, longest diagonal first, leave polygons that are not
// thin.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "protocol/units.hpp"

namespace kerf::convex {

class Division {
 public:
  /// `shape` must be valid, and wound as a canonical one is.
  void divide(const Shape& shape, std::uint64_t& work);

  [[nodiscard]] std::size_t size() const { return starts_.size() - 1; }
  /// Strictly convex and anticlockwise, with any number of vertices.
  [[nodiscard]] std::span<const Point> operator[](std::size_t i) const {
    return std::span{corners_}.subspan(starts_[i], starts_[i + 1] - starts_[i]);
  }

 private:
  static constexpr std::uint32_t kNone = UINT32_MAX;

  /// A half-edge, which belongs to the polygon on its left.
  struct Side {
    Point from;
    std::uint32_t previous = 0;
    std::uint32_t next = 0;
    std::uint32_t twin = kNone;  // None on the rim.
    bool gone = false;
  };

  struct Ranked {
    std::int64_t rank = 0;
    std::uint32_t side = 0;

    friend auto operator<=>(const Ranked&, const Ranked&) = default;
  };

  [[nodiscard]] Point end_of(std::uint32_t side) const { return sides_[sides_[side].next].from; }
  void link(std::uint32_t side, std::uint32_t next);
  void load_triangles(const Shape& shape);
  std::uint64_t flip_to_delaunay();
  void drop_spare_diagonals();
  void list_polygons();

  std::vector<Point> points_;
  std::vector<Side> sides_;
  std::vector<Ranked> ranked_;
  std::vector<std::uint32_t> flip_candidates_;
  std::vector<Point> corners_;
  std::vector<std::size_t> starts_;
};

}  // namespace kerf::convex
