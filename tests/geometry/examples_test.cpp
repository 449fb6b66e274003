// Cases with answers worked out apart from the code. tests/cli runs those of tests/data.
#include <algorithm>
#include <numbers>
#include <thread>

#include <gtest/gtest.h>

#include "server/geometry/cut.hpp"
#include "server/geometry/measure.hpp"
#include "server/geometry/parts.hpp"
#include "tests/geometry/support/specimens.hpp"

namespace kerf::test {
namespace {

std::string refusal_of(const RawShape& rings, const std::vector<Vec2>& stroke = {{0, 0}, {1, 1}}) {
  const OrRefusal<CutInput> input = make_cut_input(rings, stroke);
  const auto* refusal = std::get_if<GeometryRefusal>(&input);
  return refusal ? std::string{name_of(refusal->flaw)} + ": " + refusal->message : "accepted";
}

std::vector<Vec2> square_at(double x, double y, double side) {
  return {{x, y}, {x + side, y}, {x + side, y + side}, {x, y + side}};
}

std::vector<Shape> pieces_of(const Shape& shape, const std::vector<Point>& stroke) {
  return cut(shape, stroke).pieces;
}
std::size_t parts_in(const Shape& shape) { return convex_parts(shape).parts.size(); }

TEST(MakeShape, GivesARegionOneCanonicalForm) {
  const Shape rings{{{9, 9}, {9, 0}, {4, 0}, {0, 0}, {0, 0}, {0, 9}, {9, 9}},
                    {{6, 5}, {6, 6}, {5, 5}},
                    {{1, 1}, {2, 1}, {1, 2}}};
  const Shape canonical{{{0, 0}, {9, 0}, {9, 9}, {0, 9}}, {{1, 1}, {1, 2}, {2, 1}}, {{5, 5}, {6, 6}, {6, 5}}};
  EXPECT_EQ(std::get<Shape>(make_shape(rings)), canonical);
}

TEST(MakeShape, NamesTheRingAndThePosition) {
  const std::vector<Vec2> box = square_at(0, 0, 4);
  EXPECT_EQ(refusal_of({{{0, 0}, {4, 3}, {4, 0}, {0, 3}}}),
            "crossing: the outline crosses itself at (2, 1.5)");
  EXPECT_EQ(refusal_of({{{0, 0}, {6, 0}, {4, 0}, {4, 4}}}), "crossing: the outline touches itself at (4, 0)");
  EXPECT_EQ(refusal_of({box, square_at(5, 5, 1)}), "crossing: hole 1 is not inside the outline");
  EXPECT_EQ(refusal_of({box, square_at(1.5, 1.5, 1), square_at(1, 1, 2)}),
            "crossing: hole 1 lies inside hole 2");
  EXPECT_EQ(
      refusal_of({box, {{0, 2}, {2, 1}, {4, 2}}}),
      "crossing: hole 1 meets the outline at (4, 2), where they cross, overlap or cut the inside in two");
  EXPECT_EQ(refusal_of({box, {{1, 1}, {2, 2}, {3, 3}}}), "flat: all points of hole 1 lie on one line");
  EXPECT_EQ(refusal_of({box, {{1, 1}, {2, 2}, {1, 1}, {2, 2}}}),
            "few: hole 1 has fewer than 3 distinct points");
  EXPECT_EQ(refusal_of({box}, {{0, 0}, {NAN, 1}}),
            "outside: point 2 of the stroke, (nan, 1), is not within 256 m of the origin in x and y");
}

TEST(MakeShape, ReportsTheFirstFlawOfShapeAndStrokeTogether) {
  const std::vector<Vec2> flat{{0, 0}, {1, 1}, {2, 2}};
  EXPECT_TRUE(refusal_of({flat}, {{0, 0}}).starts_with("few"));
  EXPECT_TRUE(refusal_of({}, std::vector<Vec2>(kMaxStrokePoints + 1)).starts_with("many"));
  EXPECT_TRUE(refusal_of({flat, {}}).starts_with("few"));
  EXPECT_TRUE(refusal_of({flat, square_at(256, 0, 1)}, {}).starts_with("outside"));
}

TEST(MakeShape, CountsVerticesWithoutTheirRepeats) {
  Shape rings = comb(kMaxShapeVertices, 0);
  rings[0].insert(rings[0].end(), 5, rings[0][0]);
  EXPECT_EQ(vertex_count(std::get<Shape>(make_shape(rings))), kMaxShapeVertices);
  rings[0].push_back({1, 1});
  EXPECT_EQ(std::get<GeometryRefusal>(make_shape(rings)).flaw, Flaw::kMany);
}

TEST(Measure, TakesAHoleOffEveryFigure) {
  const Shape shape = shape_from({square_at(0, 0, 4), square_at(1, 1, 1)});
  const AreaMoments moments = moments_of(shape);
  EXPECT_EQ(area_of(shape), 15);
  EXPECT_EQ(perimeter_of(shape), 20);
  EXPECT_DOUBLE_EQ(moments.centroid.x, (16 * 2 - 1.5) / 15);
  EXPECT_NEAR(moments.polar_moment, 256.0 / 6 - (1.0 / 6 + 0.5) - 15 * 2 / 900.0, 1e-12);
}

TEST(Measure, LosesNoDigitsOnATinyShapeFarAway) {
  const double side = 3.0 / kGridPerMetre;
  const AreaMoments moments = moments_of(shape_from({square_at(255, -256, side)}));
  EXPECT_EQ(moments.area, side * side);
  EXPECT_EQ(moments.centroid, (Vec2{255 + side / 2, -256 + side / 2}));
  EXPECT_DOUBLE_EQ(moments.polar_moment, side * side * side * side / 6);
}

TEST(Cut, RoundsCrossingsAndKeepsEveryOtherVertex) {
  const std::vector<Shape> pieces{{{{3, 0}, {10, 0}, {10, 10}, {5, 10}}},
                                  {{{0, 0}, {3, 0}, {5, 10}, {0, 10}}}};
  EXPECT_EQ(pieces_of({{{0, 0}, {10, 0}, {10, 10}, {0, 10}}}, {{3, -1}, {5, 11}}), pieces);
}

TEST(Cut, MakesNothingOfAStrokeThatEndsAFractionOfAStepShort) {
  const Shape wedge{{{0, 0}, {1000, 0}, {1000, 101}}};
  EXPECT_TRUE(pieces_of(wedge, {{100, -5}, {100, 10}}).empty());  // The rim is at 10.1.
  EXPECT_EQ(pieces_of(wedge, {{100, -5}, {100, 11}}).size(), 2U);
}

TEST(Cut, LeavesAThinNeckAloneUnlessACutBendsIt) {
  // The notch's tip is a tenth of a step above the slanted base.
  const Shape necked{{{0, 0}, {1000, 99}, {1000, 500}, {100, 10}, {0, 500}}};
  EXPECT_TRUE(pieces_of(necked, {{101, -50}, {50, 60}}).empty());
  EXPECT_EQ(pieces_of(necked, {{-10, 400}, {50, 400}}).size(), 2U);
  EXPECT_EQ(pieces_of(necked, {{505, -10}, {505, 600}}).size(), 3U);
}

TEST(Cut, LetsASliverUnderAStepVanish) {
  EXPECT_TRUE(pieces_of({{{0, 0}, {1000, 100}, {0, 500}}}, {{-1000, -100}, {5000, 501}}).empty());
}

TEST(Cut, DropsASpikeWhoseBaseRoundsToOnePoint) {
  const Shape spiked{{{0, 0}, {100, 0}, {100, 100}, {1, 100}, {0, 1000}}};
  const std::vector<Shape> pieces = pieces_of(spiked, {{-10, 900}, {50, 900}, {50, -10}});
  ASSERT_EQ(pieces.size(), 2U);
  EXPECT_EQ(pieces[0], (Shape{{{0, 0}, {50, 0}, {50, 100}, {1, 100}, {0, 900}}}));
}

TEST(Cut, IgnoresStrokePointsThatBendNothing) {
  const Shape disc = star(32, 1, 1);
  EXPECT_EQ(pieces_of(disc, stroke_from({{-3, -1}, {0, 0}, {0, 0}, {0.75, 0.25}, {-0.375, -0.125}, {3, 1}})),
            pieces_of(disc, stroke_from({{-3, -1}, {3, 1}})));
  EXPECT_TRUE(pieces_of(disc, {}).empty());
}

TEST(Cut, GivesPiecesPastTheVertexLimit) {
  const std::vector<Shape> pieces = pieces_of(comb(1024, 0), stroke_from({{1, -1}, {2, 0.25}, {3, -1}}));
  ASSERT_EQ(pieces.size(), 2U);
  EXPECT_EQ(vertex_count(pieces[0]), 1027U);
  EXPECT_FALSE(convex_parts(pieces[0]).parts.empty());
}

TEST(Cut, CountsTheSameWorkOnAnyThreadWhateverCameBefore) {
  const Shape shape = sieve(6);
  const std::vector<Point> stroke = stroke_from({{-1, 1}, {9, 6}, {4, 9}, {5, -1}});
  EXPECT_LT(cut(shape, stroke_from({{9, 9}, {10, 10}})).work, 10U);
  const std::uint64_t heavier = cut(comb(1024, 0), stroke).work;
  CutResult elsewhere;
  std::thread other{[&] { elsewhere = cut(shape, stroke); }};
  const CutResult here = cut(shape, stroke);
  other.join();
  EXPECT_EQ(here.pieces, elsewhere.pieces);
  EXPECT_EQ(here.work, elsewhere.work);
  EXPECT_GT(heavier, here.work);
}

TEST(Parts, AreAsFewAsTheShapeNeeds) {
  EXPECT_EQ(parts_in(star(8, 1, 1)), 1U);
  EXPECT_EQ(parts_in(star(14, 5, 5)), 2U);
  EXPECT_EQ(parts_in(shape_from({{{0, 0}, {2, 0}, {2, 1}, {1, 1}, {1, 2}, {0, 2}}})), 2U);
  EXPECT_EQ(parts_in(shape_from({square_at(0, 0, 3), square_at(1, 1, 1)})), 4U);
  EXPECT_LE(parts_in(comb(40, 0)), 11U);
}

TEST(Parts, OfAMelonAreTwo) {
  for (const int vertices : {24, 25, 26, 27, 28, 29, 30, 31, 32, 64, 1024}) {
    EXPECT_EQ(parts_in(star(vertices, 0.5, 0.5)), 2U) << vertices;
  }
}

TEST(Parts, NeverBulgePastTheFaceOfACut) {
  for (const Shape& half : pieces_of(star(32, 0.5, 0.5), stroke_from({{0, -1}, {0, 1}}))) {
    const ConvexParts found = convex_parts(half);
    ASSERT_EQ(found.parts.size(), 1U);
    const double side = moments_of(half).centroid.x;
    EXPECT_TRUE(std::ranges::all_of(found.parts[0].points(), [&](Point p) { return p.x * side >= 0; }));
  }
}

TEST(Parts, FillInAGearThatHasTooManyTeeth) {
  const ConvexParts found = convex_parts(star(1024, 2, 1.8));
  double area = 0;
  for (const ConvexPart& part : found.parts)
    area += area_of({Ring{part.points().begin(), part.points().end()}});
  EXPECT_GT(found.tolerance, kPartTolerance);
  EXPECT_NEAR(area, std::numbers::pi * 4, 0.6);
}

TEST(Parts, LeaveOutWhatBox2dWouldWeld) {
  EXPECT_EQ(parts_in(shape_from({square_at(0, 0, 0.002)})), 0U);
  EXPECT_EQ(parts_in(shape_from({{{0, 0}, {4, 0}, {2, 0.0001}}})), 0U);
  EXPECT_EQ(parts_in(shape_from({square_at(0, 0, 0.003)})), 1U);
}

}  // namespace
}  // namespace kerf::test
