#include "server/geometry/trace.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>
#include <random>
#include <string>

#include <gtest/gtest.h>

#include "server/geometry/measure.hpp"
#include "server/geometry/shape.hpp"

namespace kerf {
namespace {

Mask mask_where(int width, int height, const std::function<bool(int, int)>& solid) {
  Mask mask{width, height};
  for (int i = 0; i < width * height; ++i) mask.solid.push_back(solid(i % width, i / width));
  return mask;
}

Mask mask_drawn(const std::vector<std::string>& rows) {
  return mask_where(static_cast<int>(rows[0].size()), static_cast<int>(rows.size()),
                    [&](int x, int y) { return rows[y][x] == '#'; });
}

/// How many rings each island has, in ascending order.
std::vector<std::size_t> ring_counts(const std::vector<Shape>& islands) {
  std::vector<std::size_t> counts(islands.size());
  std::ranges::transform(islands, counts.begin(), &Shape::size);
  std::ranges::sort(counts);
  return counts;
}

/// Every island is valid, and each pixel's middle is in one island if solid and in none if not, unless a
/// pixel of the other kind is within the tolerance.
void expect_faithful(const Mask& mask, const TraceOptions& options, const std::vector<Shape>& islands) {
  for (const Shape& island : islands) {
    const auto checked = make_shape(island);
    ASSERT_TRUE(std::holds_alternative<Shape>(checked)) << std::get<GeometryRefusal>(checked).message;
    ASSERT_EQ(std::get<Shape>(checked), island);
  }
  const auto solid = [&](int x, int y) {
    return x >= 0 && y >= 0 && x < mask.width && y < mask.height && mask.solid[y * mask.width + x];
  };
  const int reach = static_cast<int>(options.tolerance / options.pixel + 0.75);
  for (int i = 0; i < mask.width * mask.height; ++i) {
    const int x = i % mask.width;
    const int y = i / mask.width;
    const Point middle =
        *to_grid(Vec2{x + 0.5 - mask.width / 2.0, mask.height / 2.0 - y - 0.5} * options.pixel);
    const auto holders = std::ranges::count_if(
        islands, [&](const Shape& island) { return locate(island, middle) != Whereabouts::kOutside; });
    ASSERT_LE(holders, 1);
    bool explained = false;
    for (int dy = -reach; dy <= reach; ++dy) {
      for (int dx = -reach; dx <= reach; ++dx)
        explained = explained || solid(x + dx, y + dy) == (holders == 1);
    }
    ASSERT_TRUE(explained) << "pixel " << x << ", " << y;
  }
}

TEST(Trace, GivesARectangleItsFourCornersWithYUp) {
  constexpr std::int32_t kOne = kGridPerMetre;
  const Shape expected{{{-2 * kOne, 0}, {kOne, 0}, {kOne, 2 * kOne}, {-2 * kOne, 2 * kOne}}};
  EXPECT_EQ(trace_mask(mask_drawn({"###.", "###.", "....", "...."}), {.pixel = 1, .tolerance = 1}),
            std::vector<Shape>(1, expected));
}

TEST(Trace, GivesEachHoleToTheIslandAroundIt) {
  const auto islands =
      trace_mask(mask_drawn({"#######", "#.....#", "#.###.#", "#.#.#.#", "#.###.#", "#.....#", "#######"}),
                 {.pixel = 1});
  ASSERT_EQ(ring_counts(*islands), (std::vector<std::size_t>{2, 2}));
  EXPECT_EQ(area_of(islands->at(0)), 24);
  EXPECT_EQ(area_of(islands->at(1)), 8);
}

TEST(Trace, LeavesOutSpecksAndFillsPinholes) {
  const auto islands = trace_mask(mask_drawn({"###..", "#.#.#", "###.."}), {.pixel = 1, .min_area = 1.5});
  ASSERT_EQ(islands->size(), 1U);
  EXPECT_EQ(area_of(islands->front()), 9);
  EXPECT_TRUE(trace_mask(mask_drawn({"..", ".."}), {})->empty());
}

TEST(Trace, PartsTheSquaresOfACheckerboard) {
  const Mask board = mask_where(9, 9, [](int x, int y) { return (x + y) % 2 == 0; });
  for (const double pixels : {0.0, 0.6, 3.0}) {
    const TraceOptions options{kMinTracedPixel, pixels * kMinTracedPixel};
    const auto islands = trace_mask(board, options);
    EXPECT_EQ(islands->size(), 41U);
    expect_faithful(board, options, *islands);
  }
}

TEST(Trace, SpendsFewVerticesOnADiscAndOnATurnedSquare) {
  const Mask disc = mask_where(200, 200, [](int x, int y) { return std::hypot(x - 99.5, y - 99.5) < 100; });
  const Shape round = trace_mask(disc, {.pixel = 0.01, .tolerance = 0.02})->at(0);
  EXPECT_LE(vertex_count(round), 20U);  // No inscribed polygon does with under 16.
  EXPECT_NEAR(area_of(round), std::numbers::pi, 0.07);
  const Mask turned = mask_where(200, 200, [](int x, int y) {
    return std::abs(0.8 * (x - 100) + 0.6 * (y - 100)) < 60 &&
           std::abs(0.6 * (x - 100) - 0.8 * (y - 100)) < 60;
  });
  const Shape square = trace_mask(turned, {.pixel = 0.01, .tolerance = 0.02})->at(0);
  EXPECT_EQ(vertex_count(square), 4U);
  EXPECT_NEAR(area_of(square), 1.44, 0.03);
}

TEST(Trace, KeepsRandomMasksValidAndTheirIslandsAndHolesAtAnyTolerance) {
  for (unsigned seed = 0; seed < 400; ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    std::mt19937 random{seed};
    const int width = 1 + static_cast<int>(random() % 24);
    const int height = 1 + static_cast<int>(random() % 24);
    const auto percent = 5 + random() % 90;
    const int block = 1 + static_cast<int>(seed % 5);  // Noise, alone or on squares that touch at corners.
    const Mask mask = mask_where(width, height, [&](int x, int y) {
      if (block == 1) return random() % 100 < percent;
      return ((x / block + y / block) % 2 == 0) != (random() % 400 < percent);
    });
    const double pixel = seed % 2 == 0 ? 0.0137 : kMinTracedPixel;
    const auto whole = trace_mask(mask, {pixel});
    ASSERT_TRUE(whole);
    expect_faithful(mask, {pixel}, *whole);
    const TraceOptions loose{pixel, pixel * static_cast<double>(1 + random() % 40) / 8};
    const auto simplified = trace_mask(mask, loose);
    ASSERT_TRUE(simplified);
    expect_faithful(mask, loose, *simplified);
    ASSERT_EQ(ring_counts(*simplified), ring_counts(*whole));
  }
}

TEST(Trace, RefusesWhatIsTooIntricate) {
  const auto comb = [](int teeth) {
    return mask_where(2 * teeth - 1, 2, [](int x, int y) { return y == 1 || x % 2 == 0; });
  };
  EXPECT_EQ(vertex_count(trace_mask(comb(256), {})->at(0)), kMaxShapeVertices);
  EXPECT_FALSE(trace_mask(comb(257), {}));
  EXPECT_FALSE(trace_mask(mask_where(300, 300, [](int x, int y) { return (x + y) % 2 == 0; }), {}));
}

}  // namespace
}  // namespace kerf
