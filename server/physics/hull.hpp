// What a body needs to know of its shape, worked out once.
#pragma once

#include <vector>

#include "server/geometry/collision.hpp"
#include "server/geometry/parts.hpp"

namespace kerf {

/// All in the shape's own frame. Area and inertia come from the exact shape, not from the parts.
struct Hull {
  Point centre;             // The centroid, and the body's origin: far from it, Box2D's inertia goes wrong.
  double area = 0;          // m².
  double polar_moment = 0;  // m⁴, about the centre.
  double radius = 0;        // Metres from the centre to the furthest vertex.
  Rect bounds;
  std::vector<ConvexPart> parts;  // None for a shape that Box2D cannot hold.
  std::uint64_t work = 0;         // What it cost, in the units of CutResult::work.
  double circle = 0;              // If not 0, it collides as a circle of this radius, and not as its parts.
};

/// `shape` must be canonical.
[[nodiscard]] Hull hull_of(const Shape& shape);
/// For a canonical, convex ring of up to 32 vertices. Its parts follow it exactly, however thin it is.
[[nodiscard]] Hull exact_hull_of(const Ring& convex);

}  // namespace kerf
