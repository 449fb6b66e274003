// Any rings, judged as GEOS judges them, and then cut again and again.
#include "server/geometry/cut.hpp"

#include "server/geometry/measure.hpp"
#include "tests/fuzz/targets/properties.hpp"
#include "tests/fuzz/targets/script.hpp"
#include "tests/geometry/support/geos.hpp"
#include "tests/geometry/support/specimens.hpp"

namespace kerf::fuzz {
namespace {

/// Reads points on a coarse lattice, give or take a few steps, so that they often meet. With a spacing of 0,
/// it reads whole coordinates.
class PointReader {
 public:
  explicit PointReader(Script& in) : in_{in}, spacing_{in.byte() << in.below(10)} {}

  std::vector<Point> points(std::size_t most) {
    std::vector<Point> read(in_.below(most + 1));
    for (Point& point : read) point = {coordinate(), coordinate()};
    return read;
  }

 private:
  std::int32_t coordinate() {
    if (spacing_ == 0) return in_.number<std::int32_t>() % (kMaxCoordinate + 1);
    const std::int32_t cell = in_.number<std::int8_t>() * spacing_;
    return cell + in_.number<std::int8_t>() / 32;
  }

  Script& in_;
  std::int32_t spacing_;
};

void require_pieces_of(const Shape& shape, const std::vector<Shape>& pieces) {
  require(pieces.size() >= 2, "a cut makes two pieces or none");
  double area = 0;
  double rim = perimeter_of(shape);
  for (const Shape& piece : pieces) {
    require(test::Geos::polygon(piece).is_valid(), "GEOS finds a piece valid");
    if (vertex_count(piece) <= kMaxShapeVertices) require_sound(piece);
    require(&piece == pieces.data() || twice_area(piece) <= twice_area(*(&piece - 1)),
            "the largest piece is first");
    area += area_of(piece);
    rim += perimeter_of(piece);
  }
  require(std::abs(area - area_of(shape)) <= rim / kGridPerMetre, "the pieces have the area of their shape");
}

bool run_cut(ByteView input) {
  Script in{input};
  PointReader reader{in};
  Shape rings(1 + in.below(8));
  for (Ring& ring : rings) ring = reader.points(120);
  const OrRefusal<Shape> made = make_shape(rings);
  if (const auto* refusal = std::get_if<GeometryRefusal>(&made)) {
    require(refusal->flaw != Flaw::kCrossing || !test::Geos::polygon(rings).is_valid(), refusal->message);
    return false;
  }
  Shape shape = std::get<Shape>(made);
  require(test::Geos::polygon(rings).is_valid(), "GEOS takes what is taken");
  require_sound(shape);

  bool has_cut = false;
  for (int strokes = 0; strokes < 4 && !in.done() && vertex_count(shape) <= kMaxShapeVertices; ++strokes) {
    const std::vector<Shape> pieces = cut(shape, reader.points(kMaxStrokePoints)).pieces;
    if (pieces.empty()) continue;
    require_pieces_of(shape, pieces);
    shape = pieces[in.below(pieces.size())];
    has_cut = true;
  }
  return has_cut;
}

// With a `spacing`, every point is moved to the nearest of its lattice.
Bytes seed_of_cut(const Shape& shape, const std::vector<Point>& stroke, int spacing, int shift) {
  Bytes seed;
  const auto write_points = [&](const std::vector<Point>& points) {
    write(seed, static_cast<int>(points.size()));
    for (const Point point : points) {
      for (const std::int32_t value : {point.x, point.y}) {
        if (spacing == 0) write(seed, static_cast<std::uint32_t>(value));
        if (spacing > 0) write(seed, value / (spacing << shift), 0);
      }
    }
  };
  write(seed, spacing, shift, static_cast<int>(shape.size()) - 1);
  for (const Ring& ring : shape) write_points(ring);
  write_points(stroke);
  return seed;
}

std::vector<Bytes> cut_seeds() {
  std::vector<Bytes> seeds;
  const std::vector<Point> zigzag = test::stroke_from({{-5, -5}, {9, 9}, {9, 1.25}, {-5, 1.25}});
  for (const Shape& shape : {test::star(12, 4, 2), test::comb(16, 0), test::spiral(24, 1), test::sieve(2)}) {
    Bytes seed = seed_of_cut(shape, zigzag, 16, 9);
    seeds.push_back(seed);
    seed[0] = 1;  // The same, with cells of two steps.
    seed[1] = 1;
    seeds.push_back(seed);
  }
  for (std::uint64_t number = 1; seeds.size() < 24; ++number) {
    test::Lattice lattice{number,
                          number % 2 == 0 ? test::Lattice::Kind::kExact : test::Lattice::Kind::kRough};
    const Shape shape = lattice.shape();
    const std::vector<Point> stroke = lattice.stroke();
    if (shape.size() <= 8 && !cut(shape, stroke).pieces.empty())
      seeds.push_back(seed_of_cut(shape, stroke, 0, 0));
  }
  return seeds;
}

}  // namespace

Target cut_target() { return {"cut", run_cut, cut_seeds}; }

}  // namespace kerf::fuzz
