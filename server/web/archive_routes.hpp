// The routes that read the data folder. Each answers from the archive's thread, so the loop never waits for
// it.
#pragma once

#include "kerf/server/host/archive.hpp"
#include "kerf/server/host/front.hpp"
#include "kerf/server/web/routes.hpp"

namespace kerf {

/// For the game port: results and replays, as long as anyone may join. Both are borrowed.
[[nodiscard]] std::vector<HttpRoute> public_archive_routes(Archive& archive, Front& front);

/// For the admin port: every result by cursor, replays, and pins.
[[nodiscard]] std::vector<HttpRoute> admin_archive_routes(Archive& archive);

}  // namespace kerf
