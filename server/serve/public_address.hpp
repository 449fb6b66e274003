#pragma once

#include <optional>
#include <string>

#include "protocol/netcode/address.hpp"
#include "server/base/log.hpp"

namespace kerf {

/// Debian, Ubuntu and cloud-init map a machine's own name to 127.0.1.1 in /etc/hosts, so a public name may
/// resolve to loopback on the server alone. If `address`, which `name` resolved to, is such a one, this
/// replaces it with one that players can reach. Returns a line for the log if it did so, or could not. It may
/// wait for DNS.
[[nodiscard]] std::optional<LogLine> replace_loopback(Address& address, const std::string& name,
                                                      const Address& listen);

}  // namespace kerf
