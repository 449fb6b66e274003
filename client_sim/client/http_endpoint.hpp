// A resolved URL, for code that opens its own connection.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "protocol/netcode/address.hpp"

namespace kerf {

struct HttpEndpoint {
  std::vector<Address> addresses;  // To try in order.
  std::string authority;           // For the Host header.
  std::string target;
};

/// Blocks. Throws std::runtime_error, with one line, for a bad URL or an unknown host.
[[nodiscard]] HttpEndpoint http_locate(std::string_view url);

}  // namespace kerf
