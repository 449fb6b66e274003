// Which client a request comes from behind a proxy, and which web pages may send one.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "server/base/log.hpp"
#include "server/base/token_bucket.hpp"
#include "server/web/http_message.hpp"

namespace kerf {

struct AccessRules {
  std::vector<Subnet> trusted_proxies;  // Besides loopback.
  std::vector<std::string> origins;     // Besides the server's own, such as "https://example.com"; or "*".

  [[nodiscard]] bool trusts(const Address& peer) const;
  /// The last address in X-Forwarded-For that is not a trusted proxy's. A client can forge those before it.
  [[nodiscard]] Address client_of(const HttpRequest& request) const;
  /// Whether the request's Origin is the server's own or a listed one. A request with no Origin is allowed
  /// too: a browser adds that header whenever a page of another site posts, or could read the answer.
  [[nodiscard]] bool allows_origin(const HttpRequest& request) const;
};

/// Tells the operator why an Origin was refused, since a browser hides the answer from the page.
class OriginRefusalLog {
 public:
  /// Any stranger can cause a refusal, so after a few lines there is only one a minute.
  static constexpr Rate kLineRate{.per_second = 1.0 / 60, .burst = 5};

  explicit OriginRefusalLog(Logger log) : log_{std::move(log)} {}

  void record(const HttpRequest& request, Instant now);

 private:
  Logger log_;
  TokenBucket lines_{kLineRate};
  std::uint64_t unlogged_ = 0;  // Refusals since the last line.
};

}  // namespace kerf
