#include "tests/geometry/support/specimens.hpp"

#include <algorithm>
#include <array>
#include <numbers>
#include <stdexcept>

namespace kerf::test {
namespace {

Vec2 polar(double radius, double turns) {
  return Vec2{std::cos(2 * std::numbers::pi * turns), std::sin(2 * std::numbers::pi * turns)} * radius;
}

bool is_accepted(const Shape& rings) { return std::holds_alternative<Shape>(make_shape(rings)); }

}  // namespace

Shape shape_from(const RawShape& rings) {
  const OrRefusal<Shape> shape = make_shape(rings);
  if (const auto* refusal = std::get_if<GeometryRefusal>(&shape))
    throw std::invalid_argument{refusal->message};
  return std::get<Shape>(shape);
}

std::vector<Point> stroke_from(const std::vector<Vec2>& points) {
  std::vector<Point> stroke(points.size());
  std::ranges::transform(points, stroke.begin(), [](Vec2 point) { return to_grid(point).value(); });
  return stroke;
}

Shape star(int vertices, double outer, double inner) {
  std::vector<Vec2> ring(vertices);
  for (int i = 0; i < vertices; ++i) ring[i] = polar(i % 2 == 0 ? outer : inner, 1.0 * i / vertices);
  return shape_from({ring});
}

Shape comb(int vertices, double angle) {
  const int teeth = vertices / 4;
  const double width = 8.0 / (2 * teeth - 1);
  std::vector<Vec2> ring;
  for (int i = 0; i < teeth; ++i) {
    const double x = 2 * i * width;
    ring.insert(ring.end(),
                {{x, i == 0 ? 0 : 0.5}, {x, 2.5}, {x + width, 2.5}, {x + width, i + 1 == teeth ? 0 : 0.5}});
  }
  const Vec2 along{std::cos(angle), std::sin(angle)};
  for (Vec2& p : ring) p = along * p.x + Vec2{-along.y, along.x} * p.y;
  return shape_from({ring});
}

Shape spiral(int vertices, int turns) {
  std::vector<Vec2> ring(vertices);
  for (int i = 0; i < vertices / 2; ++i) {
    const double turned = 2.0 * i * turns / vertices;
    ring[i] = polar((turned + 1) * 4 / (turns + 1), turned);
    ring[vertices - 1 - i] = polar((turned + 0.5) * 4 / (turns + 1), turned);
  }
  return shape_from({ring});
}

Shape sieve(int holes_per_side) {
  RawShape rings{{{0, 0}, {8, 0}, {8, 8}, {0, 8}}};
  const double size = 8.0 / (2 * holes_per_side + 1);
  for (int row = 0; row < holes_per_side; ++row) {
    for (int column = 0; column < holes_per_side; ++column) {
      const Vec2 corner = Vec2{2.0 * column + 1, 2.0 * row + 1} * size;
      rings.push_back({corner, corner + Vec2{size, 0}, corner + Vec2{0, size}});
    }
  }
  return shape_from(rings);
}

Lattice::Lattice(std::uint64_t seed, Kind kind) : random_{seed}, cells_{between(3, 9)} {
  constexpr std::array kSpacings{1, 2, 3, 7, 100, kGridPerMetre};
  const int widest = 2 * (kMaxCoordinate - 1) / (cells_ + 2);
  const int choice = between(kind == Kind::kExact ? 5 : 0, 6);
  spacing_ = choice == 6 ? widest : kSpacings.at(choice);
  jitter_ = kind == Kind::kRough && spacing_ > 2 ? 1 : 0;
  const int least = 1 - kMaxCoordinate + spacing_;
  const int most = kMaxCoordinate - 1 - (cells_ + 1) * spacing_;
  origin_ = {between(least, most), between(least, most)};
}

int Lattice::between(int low, int high) { return low + static_cast<int>(random_() % (high - low + 1)); }

Point Lattice::point() {
  return {origin_.x + between(0, cells_) * spacing_ + between(-jitter_, jitter_),
          origin_.y + between(0, cells_) * spacing_ + between(-jitter_, jitter_)};
}

std::vector<Point> Lattice::points(int least, int most) {
  std::vector<Point> points(between(least, most));
  std::ranges::generate(points, [&] { return point(); });
  return points;
}

std::vector<Point> Lattice::stroke() {
  std::vector<Point> stroke = points(2, between(0, 15) == 0 ? static_cast<int>(kMaxStrokePoints) : 6);
  for (Point* tip : {&stroke.front(), &stroke.back()}) {
    if (between(0, 1) == 0) *tip = {tip->x + between(-1, 1) * spacing_, tip->y + between(-1, 1) * spacing_};
  }
  if (stroke.size() > 3 && between(0, 4) == 0) stroke.back() = stroke.front();
  return stroke;
}

Shape Lattice::shape() {
  const int side = cells_ * spacing_;
  Shape shape{{origin_,
               {origin_.x + side, origin_.y},
               {origin_.x + side, origin_.y + side},
               {origin_.x, origin_.y + side}}};
  for (int changes = between(0, 60); changes > 0; --changes) {
    Shape changed = shape;
    Ring& ring = changed[between(0, static_cast<int>(shape.size()) - 1)];
    const auto position = ring.begin() + between(0, static_cast<int>(ring.size()) - 1);
    if (const int change = between(0, 5); change == 0) {
      *position = point();
    } else if (change <= 2) {
      ring.insert(position, point());
    } else {
      changed.push_back(points(3, 3));
    }
    if (is_accepted(changed)) shape = std::move(changed);
  }
  return std::get<Shape>(make_shape(shape));
}

Shape Lattice::respelt(Shape shape) {
  for (Ring& ring : shape) {
    std::ranges::rotate(ring, ring.begin() + between(0, static_cast<int>(ring.size()) - 1));
    if (between(0, 1) == 0) std::ranges::reverse(ring);
    ring.insert(ring.end(), between(0, 2), ring.front());
  }
  std::reverse(shape.begin() + 1, shape.end());
  return shape;
}

}  // namespace kerf::test
