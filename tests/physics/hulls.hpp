#pragma once

#include "server/geometry/shape.hpp"
#include "server/physics/hull.hpp"

namespace kerf {

inline Hull hull_from(const RawShape& rings) { return hull_of(std::get<Shape>(make_shape(rings))); }

inline Hull box_hull(double x, double y) { return hull_from({{{-x, -y}, {x, -y}, {x, y}, {-x, y}}}); }

}  // namespace kerf
