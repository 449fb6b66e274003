#pragma once

#include <iosfwd>

#include "server/serve/serve_settings.hpp"

namespace kerf {

/// Serves until SIGINT, or until a drain ends. Once it listens, it says where on `out`. What it throws before
/// then is one line for the operator.
void serve(ServeSettings settings, const ArenaCatalog& arenas, std::ostream& out);

}  // namespace kerf
