// The routes that read the data folder. Each answers from the archive's thread, so the loop never waits for
// it.
#pragma once

#include "kerf/server/host/archive.hpp"
#include "kerf/server/host/front.hpp"
#include "kerf/server/web/routes.hpp"

namespace kerf {

/// For the game port: results and replays, as long as anyone may join. Both are borrowed.
[[nodiscard]] std::vector<HttpRoute> public_archive_routes(Archive& archive, Front& front);

/// A backend has asked for the results after the last, and so has them all: this many since the start. It is
/// called on the archive's thread.
using OnCollected = std::function<void(std::uint64_t results)>;

/// For the admin port: every result by cursor, replays, and pins.
[[nodiscard]] std::vector<HttpRoute> admin_archive_routes(Archive& archive, const OnCollected& collected);

}  // namespace kerf
