#pragma once

#include "server/host/front/router.hpp"
#include "server/web/routes.hpp"

namespace kerf {

/// Upgrades the call to a WebSocket, whose first frame is a connect token and whose others are packets.
void serve_play_socket(const Call& call, host::Router& router);

}  // namespace kerf
