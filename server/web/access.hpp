// Who a request is from, when proxies and browsers stand in between.
#pragma once

#include <string>
#include <vector>

#include "server/web/http_message.hpp"

namespace kerf {

struct AccessRules {
  std::vector<Subnet> trusted_proxies;  // Besides loopback.
  std::vector<std::string> origins;     // Besides the server's own, such as "https://example.com"; or "*".

  [[nodiscard]] bool trusts(const Address& peer) const;
  /// The last address in X-Forwarded-For that is not a trusted proxy's. A client can forge those before it.
  [[nodiscard]] Address client_of(const HttpRequest& request) const;
  /// True too for a request with no Origin, which no page of another site can make a browser send.
  [[nodiscard]] bool allows_origin(const HttpRequest& request) const;
};

}  // namespace kerf
