#pragma once

#include "server/serve/serve_settings.hpp"

namespace kerf {

/// Serves until SIGINT, or until a drain ends. Once it listens, it prints its addresses on standard output.
/// What it throws before then is one line for the operator. It returns false if a result was lost.
[[nodiscard]] bool serve(ServeSettings settings, const ArenaCatalog& arenas);

}  // namespace kerf
