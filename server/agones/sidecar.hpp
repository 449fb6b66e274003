// The Agones SDK's REST interface.
#pragma once

#include "server/agones/calls.hpp"

namespace kerf::agones {

/// Asks the sidecar at this port of loopback. It blocks, for some seconds at worst, and never throws.
[[nodiscard]] Outcome perform(const Call& call, std::uint16_t port);

}  // namespace kerf::agones
