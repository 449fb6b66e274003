// Pictures and sounds, by the hash of their content.
#pragma once

#include <vector>

#include "server/web/storage_routes.hpp"

namespace kerf {

/// They look in the arenas on offer, then in those of open rooms, and then in the replay that `?replay=`
/// names.
[[nodiscard]] std::vector<HttpRoute> file_routes(StorageQueue& storage, host::Front& front);

}  // namespace kerf
