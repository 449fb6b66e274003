// The third stage of a cut: bends lines through grid points, so that rounding makes none of them cross.
//
// A pixel is the square of the plane that rounds to one grid point. The pixels of junctions are hot, and a
// line is bent through the centre of every hot pixel that it passes. A bent line could sweep over a vertex,
// so the vertices that it passes turn hot as well. Lines that this never reaches stay exactly as they were.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kerf/server/geometry/faces.hpp"

namespace kerf::exact {

class SnapRounding {
 public:
  void find(const Lines& lines, std::span<const Point> junctions, std::uint64_t& work);

  /// Calls `visit(border, from, to)` for each straight part of each border, as it is once bent.
  template <typename Visit>
  void follow(const Lines& lines, std::span<const Border> borders, const Visit& visit) const {
    auto snap = snaps_.begin();
    for (const Border& border : borders) {
      Point from = border.from;
      while (snap != snaps_.end() && snap->line < border.line) ++snap;
      for (; snap != snaps_.end() && snap->line == border.line; ++snap) {
        const Segment line = lines[border.line];
        if (snap->progress >= progress(line, border.to)) break;
        if (snap->progress <= progress(line, from)) continue;
        visit(border, from, snap->pixel);
        from = snap->pixel;
      }
      if (from != border.to) visit(border, from, border.to);
    }
  }

 private:
  struct Snap {
    std::uint32_t line = 0;
    std::int32_t progress = 0;
    Point pixel;
  };

  /// Rises from each pixel that the line passes to the next.
  [[nodiscard]] static std::int32_t progress(Segment line, Point pixel) {
    return (line.to.x < line.from.x ? -pixel.x : pixel.x) + (line.to.y < line.from.y ? -pixel.y : pixel.y);
  }

  void snap_to(Point pixel, std::uint32_t line, Segment segment);
  std::uint64_t heat_vertices_near(std::uint32_t bent_line, const Lines& lines);

  BoxTree junction_tree_;
  std::vector<Snap> snaps_;  // By line, then along it.
  std::vector<std::uint32_t> newly_bent_;
  std::vector<std::uint8_t> is_bent_;
  std::vector<std::uint8_t> is_hot_;
};

}  // namespace kerf::exact
