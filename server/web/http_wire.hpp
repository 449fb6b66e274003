// Parses HTTP/1.1 requests and formats responses. It does no I/O.
#pragma once

#include <memory>

#include "server/web/http_message.hpp"

namespace kerf {

/// How a request wants its response framed.
struct HttpFraming {
  bool keep_alive = false;
  bool head_only = false;
};

/// Reads the requests of one connection, one after the other, holding no more than its limits allow.
class HttpRequestReader {
 public:
  enum class Step {
    kNeedMore,
    kSendContinue,  // The client waits for "100 Continue"; send it and advance again.
    kRequest,       // See request(); advancing again starts on the next.
    kRefused,       // See refusal(); the rest of the stream cannot be parsed.
  };

  HttpRequestReader(std::size_t max_header_bytes, std::size_t max_body_bytes);
  ~HttpRequestReader();

  void append(std::string_view bytes) { unread_ += bytes; }
  [[nodiscard]] Step advance();

  /// Whether some bytes of a request have arrived, but not all.
  [[nodiscard]] bool has_partial_request() const { return parser_ || !unread_.empty(); }
  [[nodiscard]] HttpRequest& request() { return request_; }
  [[nodiscard]] HttpFraming framing() const { return framing_; }
  [[nodiscard]] const HttpResponse& refusal() const { return refusal_; }

 private:
  struct Parser;
  [[nodiscard]] std::optional<HttpResponse> feed();
  [[nodiscard]] std::optional<HttpResponse> read_header();
  [[nodiscard]] std::optional<HttpResponse> check_upgrade();
  Step refuse(HttpResponse refusal);

  std::size_t max_header_bytes_;
  std::size_t max_body_bytes_;
  std::string unread_;
  std::unique_ptr<Parser> parser_;
  HttpRequest request_;
  HttpFraming framing_;
  HttpResponse refusal_;
};

/// The status line and the headers, up to the blank line.
[[nodiscard]] std::string head_of(const HttpResponse& response, HttpFraming framing);
/// What follows them: nothing after a HEAD, a 204 or a 304.
[[nodiscard]] std::string_view body_of(const HttpResponse& response, HttpFraming framing);

}  // namespace kerf
