// A small blocking HTTP/1.1 client: one request on one connection, with no TLS, proxy or redirect.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "../../protocol/units.hpp"

namespace kerf {

struct HttpCall {
  std::string method = "GET";
  std::string url;  // http://HOST[:PORT][/PATH][?QUERY]; "http://" may be left out.
  /// Host, Connection and Content-Length are added, unless they are here.
  std::vector<std::pair<std::string, std::string>> headers;
  std::string body;
  Duration timeout = std::chrono::seconds{10};  // For all of it, from looking up the name to the last byte.
  std::size_t max_answer_bytes = 16 << 20;      // Of the body.
};

struct HttpFailure {
  enum class Cause {
    kBadCall,  // The URL or a header is wrong; trying again cannot help.
    kUnknownHost,
    kUnreachable,  // No connection was made, so the server did nothing.
    kTimedOut,
    kCutOff,
    kNotHttp,
    kTooLarge,
  };

  Cause cause = Cause::kBadCall;
  std::string message;  // One line that names the host, and never the path or a header's value.
};

struct HttpAnswer {
  std::optional<HttpFailure> failure;  // Why no answer came. A 4xx or 5xx is an answer.
  int status = 0;
  std::vector<std::pair<std::string, std::string>> headers;
  std::string body;

  /// The first header of this name, in any letter case.
  [[nodiscard]] std::optional<std::string_view> header(std::string_view name) const;
};

/// Safe on any number of threads at once.
[[nodiscard]] HttpAnswer http_fetch(const HttpCall& call);

/// A server's URL, with or without a path prefix or a last slash, and a route such as "/v1/join".
[[nodiscard]] std::string join_url(std::string_view server, std::string_view route);

}  // namespace kerf
