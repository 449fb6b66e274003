// The third stage of a cut: bends lines through grid points, so that rounding makes none of them cross.
//
// A pixel is the square of the plane that rounds to one grid point. The pixels of junctions are hot, and a
// line is bent through the centre of every hot pixel that it passes. A bent line could sweep over a vertex,
// so the vertices that it passes turn hot as well. Lines that this never reaches stay exactly as they were.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "server/geometry/faces.hpp"
#include "server/geometry/piece_builder.hpp"

namespace kerf::exact {

class SnapRounding {
 public:
  void find(const Lines& lines, std::span<const Point> junctions, std::uint64_t& work);

  /// Gives `builder` the borders as they are once bent, for the face on each side.
  void follow(const Lines& lines, std::span<const Border> borders, PieceBuilder& builder) const;

 private:
  struct Snap {
    std::uint32_t line = 0;
    std::int32_t progress = 0;  // Rises from each pixel that the line passes to the next.
    Point pixel;

    Snap(std::uint32_t on_line, Segment segment, Point at);
    bool operator<(const Snap& other) const {
      return line != other.line ? line < other.line : progress < other.progress;
    }
  };

  void snap_to(Point pixel, std::uint32_t line, Segment segment);
  std::uint64_t heat(Point pixel, const Lines& lines);
  std::uint64_t heat_all(std::span<const Point> pixels, const Lines& lines);
  std::uint64_t heat_vertices_near(std::uint32_t bent_line, const Lines& lines);

  BoxTree junction_tree_;
  std::vector<Snap> snaps_;  // By line, then along it.
  std::vector<std::uint32_t> newly_bent_;
  std::vector<std::uint8_t> is_bent_;
  std::vector<std::uint8_t> is_hot_;
};

}  // namespace kerf::exact
