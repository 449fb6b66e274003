// A shape's rim is its boundary: the edges of all its rings. Here they are in one list, with a spatial index.
#pragma once

#include <cstdint>
#include <vector>

#include "server/geometry/box_tree.hpp"

namespace kerf::exact {

struct Rim {
  std::vector<Segment> edges;              // Edge i starts at vertex i.
  std::vector<std::uint32_t> ring_starts;  // Each ring's first edge, and then the number of edges.
  BoxTree tree;

  void assign(const Shape& shape) {
    ring_starts.assign(1, 0);
    for (const Ring& ring : shape) {
      ring_starts.push_back(ring_starts.back() + static_cast<std::uint32_t>(ring.size()));
    }
    edges.resize(ring_starts.back());
    auto edge = edges.begin();
    for (const Ring& ring : shape) {
      for (std::size_t i = 1; i < ring.size(); ++i) *edge++ = {ring[i - 1], ring[i]};
      *edge++ = {ring.back(), ring.front()};
    }
    tree.build(edges);
  }

  [[nodiscard]] std::uint32_t size() const { return ring_starts.back(); }
  [[nodiscard]] std::uint32_t rings() const { return static_cast<std::uint32_t>(ring_starts.size() - 1); }

  [[nodiscard]] std::uint32_t ring_of(std::uint32_t edge) const {
    return static_cast<std::uint32_t>(std::ranges::upper_bound(ring_starts, edge) - ring_starts.begin() - 1);
  }

  /// The edge that ends where this one starts.
  [[nodiscard]] std::uint32_t before(std::uint32_t edge) const {
    const std::uint32_t ring = ring_of(edge);
    return (edge == ring_starts[ring] ? ring_starts[ring + 1] : edge) - 1;
  }
};

}  // namespace kerf::exact
