// Seeded properties, with GEOS as the oracle. KERF_LONG=1 tries 100 times as many cases from a fresh seed;
// RC_PARAMS="seed=N" repeats a run.
#include <algorithm>
#include <cstdlib>
#include <functional>
#include <sstream>

#include <box2d/b2_polygon_shape.h>
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "server/geometry/cut.hpp"
#include "server/geometry/measure.hpp"
#include "server/geometry/parts.hpp"
#include "server/geometry/triangles.hpp"
#include "tests/geometry/support/geos.hpp"
#include "tests/geometry/support/specimens.hpp"

namespace kerf::test {
namespace {

using Kind = Lattice::Kind;

// GEOS rounds crossings to doubles, and so makes faces of next to no area where three lines meet.
constexpr double kGeosNoise = 1;

bool is_set(const char* variable) {
  const char* value = std::getenv(variable);  // NOLINT(concurrency-mt-unsafe): nothing sets a variable.
  return value != nullptr && std::string_view{value} != "0";
}

/// What was last tried, for the report of a failure.
struct Attempt {
  Shape shape{{{0, 0}, {1, 0}, {0, 1}}};
  std::vector<Point> stroke;
} last_attempt;

void for_all(int cases, Kind kind, const std::function<void(Lattice&)>& property) {
  rc::detail::TestParams params = rc::detail::configuration().testParams;
  params.maxSuccess = is_set("KERF_LONG") ? 100 * cases : cases;
  if (!is_set("KERF_LONG") && !is_set("RC_PARAMS")) params.seed = 1;
  const auto one_case = [&] {
    Lattice lattice{*rc::gen::noShrink(rc::gen::resize(100, rc::gen::arbitrary<std::uint64_t>())), kind};
    property(lattice);
  };
  const rc::detail::TestResult result =
      rc::detail::checkTestable(one_case, rc::detail::TestMetadata{}, params);
  std::ostringstream report;
  rc::detail::printResultMessage(result, report);
  EXPECT_TRUE(result.is<rc::detail::SuccessResult>()) << "seed=" << params.seed << '\n'
                                                      << report.str() << '\n'
                                                      << Geos::polygon(last_attempt.shape).text() << '\n'
                                                      << Geos::line(last_attempt.stroke).text();
}

double square_steps(const Shape& shape) { return static_cast<double>(twice_area(shape)) / 2; }

/// Cuts, and checks what must hold of every cut.
std::vector<Shape> checked_cut(const Shape& shape, const std::vector<Point>& stroke) {
  last_attempt = {shape, stroke};
  std::vector<Shape> pieces = cut(shape, stroke).pieces;
  if (pieces.empty()) return pieces;
  RC_ASSERT(pieces.size() >= 2U);
  RC_ASSERT(std::ranges::is_sorted(pieces, std::greater{}, square_steps));
  double total = 0;
  for (const Shape& piece : pieces) {
    RC_ASSERT(Geos::polygon(piece).is_valid());
    const OrRefusal<Shape> remade = make_shape(piece);
    if (const auto* refusal = std::get_if<GeometryRefusal>(&remade)) {
      if (refusal->flaw != Flaw::kMany) RC_FAIL(refusal->message);
    } else {
      RC_ASSERT(std::get<Shape>(remade) == piece);
    }
    total += square_steps(piece);
  }
  RC_ASSERT(std::abs(total - square_steps(shape)) <= perimeter_of(shape) * kGridPerMetre);
  RC_ASSERT(std::abs(Geos::union_of(pieces).area() - total) <= 0.01 + total * 1e-14);
  return pieces;
}

std::vector<Geos> geos_faces(const Shape& shape, const std::vector<Point>& stroke) {
  std::vector<Geos> faces;
  if (Geos::line(stroke).length() > 0) faces = Geos::polygon(shape).split(Geos::line(stroke));
  std::ranges::sort(faces, std::greater{}, &Geos::area);
  return faces;
}

/// Large shapes of the kinds that games have.
Shape large_specimen(Lattice& random) {
  const int vertices = 4 * random.between(3, random.between(0, 3) == 0 ? 256 : 24);
  const double radius = random.between(5, 400) / 100.0;
  switch (random.between(0, 4)) {
    case 0:
      return star(vertices, radius, radius);
    case 1:
      return star(vertices, radius, radius * random.between(30, 99) / 100);
    case 2:
      return comb(vertices, random.between(0, 3) * 0.4);
    case 3:
      return spiral(std::max(vertices, 64), 1 + vertices / 100);
    default:
      return sieve(1 + vertices / 60);
  }
}

std::vector<Point> stroke_over(const Shape& shape, int points, Lattice& random) {
  const auto [low, high] = bounds_of(shape);
  const int margin = (high.x - low.x) / 4 + 2;
  std::vector<Point> stroke(points);
  for (Point& p : stroke)
    p = {random.between(low.x - margin, high.x + margin), random.between(low.y - margin, high.y + margin)};
  return stroke;
}

void check_against_geos(const Shape& shape, const std::vector<Point>& stroke) {
  const std::vector<Shape> pieces = checked_cut(shape, stroke);
  const std::vector<Geos> faces = geos_faces(shape, stroke);
  if (faces.size() <= 1) RC_ASSERT(pieces.empty());
  const auto is_stout = [](const Geos& face) { return face.area() > 2 * face.length(); };
  RC_ASSERT(std::ranges::count_if(faces, is_stout) <= std::max<std::ptrdiff_t>(1, std::ssize(pieces)));
  for (const Shape& piece : pieces) {
    const Geos ours = Geos::polygon(piece);
    const auto holds_it = [&](const Geos& face) {
      return face.intersection(ours).area() >= ours.area() - ours.length();
    };
    RC_ASSERT(!is_stout(ours) || std::ranges::any_of(faces, holds_it));
  }
}

void check_triangles(const Shape& shape) {
  last_attempt = {shape, {}};
  std::vector<Point> vertices;
  for (const Ring& ring : shape) vertices.insert(vertices.end(), ring.begin(), ring.end());
  std::vector<Shape> triangles;
  std::int64_t total = 0;
  for (const auto& [a, b, c] : triangulate(shape)) {
    triangles.push_back({{vertices.at(a), vertices.at(b), vertices.at(c)}});
    RC_ASSERT(twice_area(triangles.back()) > 0);
    total += twice_area(triangles.back());
  }
  RC_ASSERT(total == twice_area(shape));
  RC_ASSERT(Geos::polygon(shape).minus(Geos::union_of(triangles)).area() == 0.0);
}

/// Debian's Box2D aborts on a part that it cannot take; one that it takes must come through whole.
void check_box2d_takes(const ConvexPart& part, Vec2 centroid) {
  std::vector<b2Vec2> corners;
  for (const Point point : part.points()) {
    const Vec2 local = to_metres(point) - centroid;
    corners.emplace_back(static_cast<float>(local.x), static_cast<float>(local.y));
  }
  b2PolygonShape polygon;
  polygon.Set(corners.data(), static_cast<int>(corners.size()));
  b2MassData mass{};
  polygon.ComputeMass(&mass, 1);
  RC_ASSERT(polygon.m_count == std::ssize(corners));
  RC_ASSERT(polygon.Validate());
  RC_ASSERT(std::abs(mass.mass / area_of({Ring{part.points().begin(), part.points().end()}}) - 1) < 0.1);
}

void check_parts(const Shape& shape) {
  const Geos whole = Geos::polygon(shape);
  last_attempt = {shape, {}};
  const ConvexParts found = convex_parts(shape);
  RC_ASSERT(found.parts.size() <= kMaxShapeParts);
  std::vector<Shape> parts;
  double total = 0;
  for (const ConvexPart& part : found.parts) {
    check_box2d_takes(part, moments_of(shape).centroid);
    parts.push_back({Ring{part.points().begin(), part.points().end()}});
    total += square_steps(parts.back());
  }
  const Geos covered = Geos::union_of(parts);
  RC_ASSERT(std::abs(covered.area() - total) <= 1 + total * 1e-14);
  RC_ASSERT(vertex_count(shape) > 24U || found.tolerance <= kPartTolerance);
  // The 1% is for the straight sides with which GEOS draws a round corner.
  const double reach = 1.01 * std::max(found.tolerance, kPartTolerance);
  RC_ASSERT(covered.minus(whole.grown(reach)).area() == 0.0);
  RC_ASSERT(whole.grown(-reach).minus(covered.grown(kPartTolerance / 2.0)).area() == 0.0);
}

TEST(ShapeProperty, IsAcceptedExactlyWhenGeosCallsItValid) {
  for (const Kind kind : {Kind::kExact, Kind::kRough}) {
    for_all(1500, kind, [](Lattice& lattice) {
      Shape rings = lattice.between(0, 3) == 0 ? Shape{} : lattice.shape();
      rings.push_back(lattice.points(3, rings.empty() ? 7 : 4));
      last_attempt = {rings, {}};
      RC_ASSERT(std::holds_alternative<Shape>(make_shape(rings)) == Geos::polygon(rings).is_valid());
    });
  }
}

TEST(ShapeProperty, LocatesPointsAndSegmentsAsGeosDoes) {
  for_all(500, Kind::kRough, [](Lattice& lattice) {
    const Shape shape = lattice.shape();
    const Geos whole = Geos::polygon(shape);
    const std::vector<Point> ends = lattice.points(2, 2);
    const Geos point = Geos::line(std::span{ends}.first(1));
    RC_ASSERT((locate(shape, ends[0]) != Whereabouts::kOutside) == whole.intersects(point));
    RC_ASSERT((locate(shape, ends[0]) == Whereabouts::kOnRim) == whole.boundary().intersects(point));
    RC_ASSERT(meets_rim(shape, ends[0], ends[0]) == whole.boundary().intersects(point));
    RC_ASSERT(ends[0] == ends[1] ||
              meets_rim(shape, ends[0], ends[1]) == whole.boundary().intersects(Geos::line(ends)));
  });
}

TEST(CutProperty, GivesGeosItsOwnFacesOnALattice) {
  for_all(600, Kind::kExact, [](Lattice& lattice) {
    const Shape shape = lattice.shape();
    const std::vector<Point> stroke = lattice.stroke();
    const std::vector<Shape> pieces = checked_cut(shape, stroke);
    std::vector<Geos> faces = geos_faces(shape, stroke);
    std::erase_if(faces, [](const Geos& face) { return face.area() < kGeosNoise; });
    RC_ASSERT(pieces.size() == (faces.size() > 1 ? faces.size() : 0));
    double longest = 0;
    for (const Geos& face : faces) longest = std::max(longest, face.length());
    for (std::size_t i = 0; i < pieces.size(); ++i)
      RC_ASSERT(std::abs(square_steps(pieces[i]) - faces[i].area()) <= longest);
  });
}

TEST(CutProperty, AgreesWithGeosWithinRoundingAStepOffALattice) {
  for_all(600, Kind::kRough, [](Lattice& lattice) {
    const Shape shape = lattice.shape();
    check_against_geos(shape, lattice.stroke());
  });
}

TEST(CutProperty, AgreesWithGeosOnGearsCombsSpiralsAndSieves) {
  for_all(20, Kind::kExact, [](Lattice& random) {
    const Shape shape = large_specimen(random);
    check_against_geos(shape, stroke_over(shape, random.between(2, 5), random));
  });
}

TEST(CutProperty, IsTheSameForEveryWindingStartAndStrokeDirection) {
  for_all(1500, Kind::kRough, [](Lattice& lattice) {
    const Shape shape = lattice.shape();
    std::vector<Point> stroke = lattice.stroke();
    const std::vector<Shape> pieces = cut(shape, stroke).pieces;
    RC_ASSERT(std::get<Shape>(make_shape(lattice.respelt(shape))) == shape);
    std::ranges::reverse(stroke);
    RC_ASSERT(cut(shape, stroke).pieces == pieces);
  });
}

TEST(CutProperty, CutsItsOwnPiecesAThousandGenerationsDeep) {
  for_all(1, Kind::kExact, [](Lattice& random) {
    Shape shape = star(16, 100, 90);
    for (int generation = 0, tries = 0; generation < 1000; ++tries) {
      RC_ASSERT(tries < 100'000);
      // From beside one vertex to beside a near one, so that little comes off and rounding meets rounding.
      const Ring& outline = shape.front();
      const int from = random.between(0, static_cast<int>(outline.size()) - 1);
      const Point start = outline[from];
      const Point end = outline[(from + random.between(1, 2)) % outline.size()];
      const int stray = 1 << random.between(0, 16);
      const auto near = [&](Point p, int by) {
        return Point{p.x + random.between(-by, by), p.y + random.between(-by, by)};
      };
      const Point bend = near({(start.x + end.x) / 2, (start.y + end.y) / 2}, stray);
      const std::vector<Shape> pieces = checked_cut(shape, {near(start, stray), bend, near(end, 1)});
      if (pieces.empty() || square_steps(pieces[0]) < 0.99 * square_steps(shape)) continue;
      shape = pieces[0];
      ++generation;
    }
  });
}

TEST(TrianglesProperty, CoverTheShapeExactly) {
  for (const Kind kind : {Kind::kExact, Kind::kRough}) {
    for_all(200, kind, [](Lattice& lattice) { check_triangles(lattice.shape()); });
  }
  for_all(10, Kind::kExact, [](Lattice& random) { check_triangles(large_specimen(random)); });
}

TEST(PartsProperty, FollowEveryPieceAndPassBox2d) {
  for (const Kind kind : {Kind::kExact, Kind::kRough}) {
    for_all(60, kind, [](Lattice& lattice) {
      const Shape shape = lattice.shape();
      check_parts(shape);
      for (const Shape& piece : cut(shape, lattice.points(2, 6)).pieces) check_parts(piece);
    });
  }
  for_all(15, Kind::kExact, [](Lattice& random) {
    const Shape shape = large_specimen(random);
    check_parts(shape);
    const std::vector<Shape> pieces = cut(shape, stroke_over(shape, 3, random)).pieces;
    for (std::size_t i = 0; i < std::min<std::size_t>(pieces.size(), 4); ++i) check_parts(pieces[i]);
  });
}

}  // namespace
}  // namespace kerf::test
