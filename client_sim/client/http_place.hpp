// Where a URL leads, for whoever makes a connection of their own.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "protocol/netcode/address.hpp"

namespace kerf {

struct HttpPlace {
  std::vector<Address> addresses;  // To try in order.
  std::string authority;           // For the Host header.
  std::string target;
};

/// Blocks. Throws std::runtime_error, with one line, for a bad URL or an unknown host.
[[nodiscard]] HttpPlace http_locate(std::string_view url);

}  // namespace kerf
