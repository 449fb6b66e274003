// The machine's cores, file limit and network interfaces.
#pragma once

#include <vector>

#include "protocol/netcode/address.hpp"

namespace kerf {

[[nodiscard]] std::size_t usable_cores();
/// Raises the limit on open files as far as allowed. Each WebSocket takes one, and the usual limit is 1,024.
void raise_file_limit();
/// The addresses of all network interfaces, or none if they cannot be listed.
[[nodiscard]] std::vector<Address> interface_addresses();

}  // namespace kerf
