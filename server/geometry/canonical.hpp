// The last step of make_shape, for code that makes valid rings itself.
#pragma once

#include "protocol/units.hpp"

namespace kerf {

/// Respells rings that are known to be valid, and have no repeats, in the canonical way.
void canonicalise(Shape& valid);

}  // namespace kerf
