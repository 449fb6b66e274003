// Cuts a square frame in two, with no server.
#include <iostream>

#include <kerf/geometry.hpp>

int main() {
  const kerf::RawShape frame{{{0, 0}, {4, 0}, {4, 4}, {0, 4}}, {{1, 1}, {3, 1}, {3, 3}, {1, 3}}};
  const std::vector<kerf::Vec2> stroke{{1.5, -1}, {1.5, 5}};

  const auto checked = kerf::make_cut_input(frame, stroke);
  const auto* input = std::get_if<kerf::CutInput>(&checked);
  if (input == nullptr) {
    std::cerr << std::get_if<kerf::GeometryRefusal>(&checked)->message << '\n';
    return 1;
  }
  for (const kerf::Shape& piece : kerf::cut(input->shape, input->stroke).pieces) {
    std::cout << kerf::area_of(piece) << " m2: " << kerf::triangulate(piece).size() << " triangles to draw, "
              << kerf::convex_parts(piece).parts.size() << " convex parts to collide\n";
  }
}
