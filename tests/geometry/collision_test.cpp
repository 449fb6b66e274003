#include "server/geometry/collision.hpp"

#include <algorithm>
#include <fstream>
#include <random>
#include <string>

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include "server/geometry/measure.hpp"
#include "server/geometry/predicates.hpp"

namespace kerf {
namespace {

bool recorded_pair_hits(const std::string& kind, const nlohmann::json& a, const nlohmann::json& b) {
  const auto at = [](double x, double y) { return *to_grid({x, y}); };
  const auto rect = [&](const nlohmann::json& r) {
    const Point low = at(r["x"], r["y"]);
    const Point size = at(r["width"], r["height"]);
    return Rect{low, {low.x + size.x, low.y + size.y}};
  };
  const auto circle = [&](const nlohmann::json& c) {
    return Circle{at(c["x"], c["y"]), at(c["radius"], 0).x};
  };
  const auto polygon = [&](const nlohmann::json& points) {
    Ring ring;
    for (const auto& p : points) ring.push_back(at(p[0], p[1]));
    EXPECT_TRUE(is_convex_polygon(ring));
    return ring;
  };
  if (kind == "rect") return rects_hit(rect(a), rect(b));
  if (kind == "circle") return circles_hit(circle(a), circle(b));
  return polygons_hit(polygon(a), polygon(b));
}

TEST(Collision, AnswersEveryRecordedCaseEitherWayRound) {
  std::ifstream file{KERF_TEST_DATA "/collisions.jsonl"};
  int cases = 0;
  for (std::string text; std::getline(file, text); ++cases) {
    const auto line = nlohmann::json::parse(text);
    EXPECT_EQ(recorded_pair_hits(line["kind"], line["a"], line["b"]), line["hit"].get<bool>()) << text;
    EXPECT_EQ(recorded_pair_hits(line["kind"], line["b"], line["a"]), line["hit"].get<bool>()) << text;
  }
  EXPECT_EQ(cases, 21);
}

TEST(Collision, TellsOneStepFromTouchingAcrossTheWholeGrid) {
  constexpr std::int32_t kFar = kMaxCoordinate;
  const Ring half{{-kFar, -kFar}, {kFar, -kFar}, {kFar, kFar}};
  EXPECT_TRUE(polygons_hit(half, Ring{{7, 7}, {0, kFar}, {-kFar, 0}}));
  EXPECT_FALSE(polygons_hit(half, Ring{{7, 8}, {0, kFar}, {-kFar, 0}}));
  EXPECT_FALSE(circles_hit({{-kFar, 0}, kFar}, {{kFar, 0}, kFar}));
  EXPECT_TRUE(circles_hit({{-kFar, 0}, kFar}, {{kFar, 0}, kFar + 1}));
  EXPECT_FALSE(polygons_hit(half, Ring{}));
}

TEST(Collision, AgreesWithEdgeByEdgeTestsOnPointsSegmentsAndTriangles) {
  constexpr unsigned kSeed = 7;
  std::mt19937 random{kSeed};
  const auto draw = [&] {
    Ring ring(1 + random() % 3);
    for (Point& p : ring) p = {static_cast<int>(random() % 6), static_cast<int>(random() % 6)};
    return ring;
  };
  for (int round = 0; round < 20000; ++round) {
    const Ring a = draw();
    const Ring b = draw();
    bool meet = (twice_area(a) != 0 && locate(a, b[0]) != Whereabouts::kOutside) ||
                (twice_area(b) != 0 && locate(b, a[0]) != Whereabouts::kOutside);
    for (std::size_t i = 0; i < a.size() * b.size(); ++i) {
      const std::size_t j = i / a.size();
      meet =
          meet || exact::segments_meet(a[i % a.size()], a[(i + 1) % a.size()], b[j], b[(j + 1) % b.size()]);
    }
    ASSERT_EQ(polygons_hit(a, b), meet) << "seed " << kSeed << ", round " << round;
  }
}

TEST(Collision, CallsARingConvexOnlyIfItGoesRoundOnceOneWay) {
  const std::pair<Ring, bool> cases[] = {
      {{{0, 0}, {2, 0}, {4, 0}, {4, 0}, {4, 4}, {0, 4}, {0, 0}}, true},  // Repeats and a straight corner.
      {{{0, 0}, {4, 0}, {2, 1}, {2, 4}}, false},                         // A dent.
      {{{0, 0}, {4, 4}, {4, 0}, {0, 4}}, false},                         // A bow tie.
      {{{0, 10}, {6, -8}, {-9, 3}, {9, 3}, {-6, -8}}, false},            // A star.
      {{{0, 0}, {6, 0}, {4, 0}, {4, 4}}, false},                         // A spike.
      {{{0, 0}, {1, 1}, {3, 3}}, false},
      {{}, false},
  };
  for (auto [ring, convex] : cases) {
    EXPECT_EQ(is_convex_polygon(ring), convex) << ring.size() << " points";
    std::ranges::reverse(ring);
    EXPECT_EQ(is_convex_polygon(ring), convex) << ring.size() << " points, reversed";
  }
}

}  // namespace
}  // namespace kerf
