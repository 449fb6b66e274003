// HTTP requests and responses as plain data.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "protocol/netcode/address.hpp"
#include "protocol/units.hpp"

namespace kerf {

/// Names and values in the order sent; a name may repeat.
using HttpFields = std::vector<std::pair<std::string, std::string>>;

/// Every string here is untrusted, and need not be UTF-8.
struct HttpRequest {
  std::string method;  // HEAD arrives as GET; the server leaves the body out.
  std::string path;    // Decoded. It starts with '/', and has no control character and no "." or ".." step.
  HttpFields query;    // Decoded.
  HttpFields headers;  // Names in lower case.
  std::string body;
  Address peer;
  Address local;           // The address of this machine that the peer dialled.
  bool websocket = false;  // It is a valid request to upgrade to a WebSocket.

  /// The first header of this name, in any letter case.
  [[nodiscard]] std::optional<std::string_view> header(std::string_view name) const;
  /// The first query parameter of this name.
  [[nodiscard]] std::optional<std::string_view> parameter(std::string_view name) const;
  /// Sets `path` and `query` from a request's target. False if it is badly encoded or breaks the rules of
  /// `path`.
  [[nodiscard]] bool set_target(std::string_view target);
};

/// A response's body. Copies share the same bytes.
class HttpBody {
 public:
  HttpBody() = default;
  HttpBody(std::string text);
  HttpBody(const char* text) : HttpBody{std::string{text}} {}
  HttpBody(Bytes bytes);
  /// Bytes that live as long as `owner`, or are static if there is none.
  [[nodiscard]] static HttpBody borrowed(std::string_view text, std::shared_ptr<const void> owner = nullptr);
  [[nodiscard]] static HttpBody borrowed(ByteView bytes, std::shared_ptr<const void> owner = nullptr);

  [[nodiscard]] std::string_view view() const { return view_; }

 private:
  std::shared_ptr<const void> owner_;
  std::string_view view_;
};

struct HttpResponse {
  int status = 200;
  /// The server sets Content-Length, Connection and Date. Control characters are sent as spaces.
  HttpFields headers;
  HttpBody body;

  [[nodiscard]] static HttpResponse of(std::string content_type, HttpBody body, int status = 200);
  [[nodiscard]] static HttpResponse json(std::string text, int status = 200);
  /// {"error", "message"}: a word for programs, and a sentence for people, which may quote any bytes.
  [[nodiscard]] static HttpResponse error(int status, std::string_view error, std::string_view message);
};

[[nodiscard]] bool equal_ignoring_case(std::string_view a, std::string_view b);

}  // namespace kerf
