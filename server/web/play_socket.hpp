#pragma once

#include "kerf/server/host/router.hpp"
#include "kerf/server/web/routes.hpp"

namespace kerf {

/// Upgrades the call to a WebSocket, whose first frame is a connect token and whose others are packets.
void serve_play_socket(const Call& call, Router& router);

}  // namespace kerf
