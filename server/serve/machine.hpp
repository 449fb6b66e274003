// What the server asks of the system that it runs on.
#pragma once

#include <vector>

#include "protocol/netcode/address.hpp"

namespace kerf {

[[nodiscard]] std::size_t usable_cores();
/// Each WebSocket is a file, and the usual soft limit is 1,024.
void raise_file_limit();
/// Empty if the system will not say.
[[nodiscard]] std::vector<Address> interface_addresses();

}  // namespace kerf
