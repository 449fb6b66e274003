// Shapes and strokes to try the geometry on.
#pragma once

#include <cstdint>
#include <random>

#include "server/geometry/shape.hpp"

namespace kerf::test {

/// Throws if the rings are refused.
[[nodiscard]] Shape shape_from(const RawShape& rings);
[[nodiscard]] std::vector<Point> stroke_from(const std::vector<Vec2>& points);

/// Round the origin, with every other vertex at the inner radius. With equal radii it is a disc.
[[nodiscard]] Shape star(int vertices, double outer, double inner);
/// 8 m long, with teeth 2 m tall on a spine of 0.5 m, turned about its corner at the origin.
[[nodiscard]] Shape comb(int vertices, double angle);
/// A band that winds out to a radius of some 4 m.
[[nodiscard]] Shape spiral(int vertices, int turns);
/// A square of 8 m with a corner at the origin, and rows of triangular holes.
[[nodiscard]] Shape sieve(int holes_per_side);

/// Seeded inputs from a lattice so coarse that most of them touch, overlap or pass through vertices.
class Lattice {
 public:
  /// kExact has no feature near the size of a step. kRough has points a step off, or cells of a few steps.
  enum class Kind { kExact, kRough };

  Lattice(std::uint64_t seed, Kind kind);

  [[nodiscard]] int between(int low, int high);
  [[nodiscard]] Point point();
  [[nodiscard]] std::vector<Point> points(int least, int most);
  [[nodiscard]] std::vector<Point> stroke();
  /// Valid and canonical; often concave, and with holes that touch.
  [[nodiscard]] Shape shape();
  /// The same region, with other windings, start vertices and order of holes, and with repeats.
  [[nodiscard]] Shape respelt(Shape shape);

 private:
  std::mt19937_64 random_;
  int cells_ = 0;
  int spacing_ = 0;
  int jitter_ = 0;
  Point origin_;
};

}  // namespace kerf::test
