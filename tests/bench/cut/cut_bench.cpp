// The cut beside GEOS's split, and the dearest cuts and parts that the limits allow. All times are CPU time.
#include <algorithm>
#include <ctime>
#include <iomanip>
#include <iostream>

#include <benchmark/benchmark.h>

#include "server/geometry/cut.hpp"
#include "server/geometry/parts.hpp"
#include "tests/geometry/support/geos.hpp"
#include "tests/geometry/support/specimens.hpp"

namespace kerf::test {
namespace {

constexpr int kRounds = 9;
constexpr double kRoundMicroseconds = 8000;

double cpu_microseconds() { return 1e6 * static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

/// The best of several rounds, since other programs can only add to a time.
template <typename Job>
double microseconds_for(const Job& job) {
  double best = INFINITY;
  int repeats = 1;
  for (int round = 0; round < kRounds;) {
    const double start = cpu_microseconds();
    for (int i = 0; i < repeats; ++i) benchmark::DoNotOptimize(job());
    const double spent = cpu_microseconds() - start;
    if (spent < kRoundMicroseconds) {
      repeats *= 2;
    } else {
      best = std::min(best, spent / repeats);
      ++round;
    }
  }
  return best;
}

template <typename... Cells>
void print_row(std::string_view title, const Cells&... cells) {
  std::cout << std::left << std::setw(36) << title << std::right << std::fixed << std::setprecision(1);
  ((std::cout << std::setw(11) << cells), ...) << '\n';
}

void compare_with_geos(std::string_view title, const Shape& shape, const std::vector<Point>& stroke) {
  const Geos polygon = Geos::polygon(shape);
  const Geos blade = Geos::line(stroke);
  const CutResult result = cut(shape, stroke);
  if (polygon.split(blade).size() != result.pieces.size()) throw std::logic_error{"GEOS finds other pieces"};
  const double ours = microseconds_for([&] { return cut(shape, stroke); });
  const double theirs = microseconds_for([&] { return polygon.split(blade); });
  print_row(title, vertex_count(shape), result.pieces.size(), ours, theirs, theirs / ours, result.work);
}

void time_cut(std::string_view title, const Shape& shape, const std::vector<Point>& stroke) {
  const CutResult result = cut(shape, stroke);
  print_row(title, vertex_count(shape), result.pieces.size(),
            microseconds_for([&] { return cut(shape, stroke); }), result.work);
}

void time_parts(std::string_view title, const Shape& shape) {
  const ConvexParts result = convex_parts(shape);
  print_row(title, vertex_count(shape), result.parts.size(),
            microseconds_for([&] { return convex_parts(shape); }), result.work,
            100.0 * result.tolerance / kGridPerMetre);
}

/// Every segment crosses every tooth of a comb at this angle, and many of the other segments.
std::vector<Point> scribble(double angle) {
  const Vec2 along{std::cos(angle), std::sin(angle)};
  std::vector<Vec2> points;
  for (std::size_t i = 0; i < kMaxStrokePoints; ++i) {
    const double rise = 0.058 * static_cast<double>(i);
    points.push_back(along * (i % 2 == 0 ? -0.1 : 8.1) +
                     Vec2{-along.y, along.x} * (i % 2 == 0 ? 0.6 + rise : 2.4 - rise));
  }
  return stroke_from(points);
}

void run_cut_bench() {
  const std::vector<Point> slash = stroke_from({{-5, -1.3}, {5, 1.9}});
  print_row("One straight stroke", "vertices", "pieces", "kerf us", "GEOS us", "times", "work");
  for (const int vertices : {8, 32, 256, 1024}) compare_with_geos("  disc", star(vertices, 2, 2), slash);
  for (const int vertices : {8, 32, 256, 1024}) compare_with_geos("  star", star(vertices, 2, 1.2), slash);
  for (const int vertices : {8, 32, 256, 1024}) {
    compare_with_geos("  comb, through every tooth", comb(vertices, 0), stroke_from({{-1, 1}, {9, 2}}));
  }

  std::cout << '\n';
  print_row("The cheapest and dearest cuts", "vertices", "pieces", "us", "work");
  time_cut("  a miss", star(32, 1, 1), stroke_from({{2, 2}, {3, 3}}));
  time_cut("  a scribble on a sieve", sieve(18), scribble(0.5));
  time_cut("  a scribble on a comb", comb(1024, 0), scribble(0));
  time_cut("  a scribble on a slanted comb", comb(1024, 0.8), scribble(0.8));

  std::cout << '\n';
  print_row("Convex parts", "vertices", "parts", "us", "work", "within cm");
  time_parts("  octagon", star(8, 0.5, 0.5));
  time_parts("  disc", star(32, 0.5, 0.5));
  time_parts("  star", star(10, 0.5, 0.25));
  time_parts("  disc", star(1024, 2, 2));
  time_parts("  gear", star(1024, 2, 1.8));
  time_parts("  slanted comb", comb(1024, 0.8));
  time_parts("  spiral", spiral(1024, 12));
  time_parts("  sieve", sieve(18));
}

}  // namespace
}  // namespace kerf::test

int main() {
  try {
    kerf::test::run_cut_bench();
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
