// Host name look-ups. Both block. Among several answers they prefer one that is not loopback, and then IPv4.
#pragma once

#include <optional>
#include <string>

#include "protocol/netcode/address.hpp"

namespace kerf {

/// Asks the system's resolver, which reads /etc/hosts first. Throws std::runtime_error with its reason.
[[nodiscard]] Address look_up(const std::string& name);

/// Asks DNS alone, for the answer that other machines get. Empty if there is none.
[[nodiscard]] std::optional<Address> look_up_in_dns(const std::string& name);

}  // namespace kerf
