// The last step of make_shape, for code that makes valid rings itself.
#pragma once

#include "protocol/units.hpp"

namespace kerf {

/// Puts rings into canonical form. They must be valid, and have no repeated points.
void canonicalise(Shape& valid);

}  // namespace kerf
