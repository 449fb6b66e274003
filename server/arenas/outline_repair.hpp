// Mends the faults that drawing programs leave in an outline.
#pragma once

#include <optional>
#include <string>

#include "server/geometry/shape.hpp"

namespace kerf {

struct RepairedShape {
  Shape shape;       // Valid and canonical.
  std::string mend;  // What was done, such as "a spike of no width near (1, 2) is left out".
};

/// Turns a seam that leads to a hole into that hole, and leaves out spikes of no width, and loops of under 1%
/// of the area where a ring runs past itself. Empty if that does not make a valid shape.
[[nodiscard]] std::optional<RepairedShape> repair_outline(const RawShape& rings);

}  // namespace kerf
