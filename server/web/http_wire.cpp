#include "server/web/http_wire.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <ctime>

#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>

namespace kerf {
namespace {

namespace http = boost::beast::http;

constexpr std::size_t kWebSocketKeyLength = 24;  // 16 bytes in base64.

HttpResponse bad_request(std::string_view message) {
  return HttpResponse::error(400, "bad_request", message);
}

HttpResponse headers_too_large(std::size_t limit) {
  return HttpResponse::error(431, "headers_too_large",
                             "the request line and headers are over " + std::to_string(limit) + " bytes");
}

bool may_have_body(int status) { return status >= 200 && status != 204 && status != 304; }

bool is_set_by_server(std::string_view header) {
  static constexpr std::array kNames{"date", "connection", "content-length", "transfer-encoding"};
  return std::ranges::any_of(kNames, [&](const char* name) { return equal_ignoring_case(header, name); });
}

void append_without_controls(std::string& out, std::string_view text) {
  for (const char c : text) out += static_cast<unsigned char>(c) < ' ' || c == 127 ? ' ' : c;
}

// strftime would name the day and the month in the locale's language.
std::string http_date() {
  static constexpr std::array kDays{"Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"};
  static constexpr std::array kMonths{"Jan", "Feb", "Mar", "Apr", "May", "Jun",
                                      "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"};
  const std::time_t now = std::time(nullptr);
  std::tm utc{};
  gmtime_r(&now, &utc);
  std::array<char, 80> text{};
  std::snprintf(text.data(), text.size(), "%s, %02d %s %d %02d:%02d:%02d GMT", kDays[utc.tm_wday],
                utc.tm_mday, kMonths[utc.tm_mon], utc.tm_year + 1900, utc.tm_hour, utc.tm_min, utc.tm_sec);
  return text.data();
}

}  // namespace

struct HttpRequestReader::Parser {
  http::request_parser<http::string_body> beast;
  std::size_t header_bytes = 0;
};

HttpRequestReader::HttpRequestReader(std::size_t max_header_bytes, std::size_t max_body_bytes)
    : max_header_bytes_{max_header_bytes}, max_body_bytes_{max_body_bytes} {}
HttpRequestReader::~HttpRequestReader() = default;

HttpRequestReader::Step HttpRequestReader::advance() {
  if (!parser_) {
    framing_ = {};
    unread_.erase(0, unread_.find_first_not_of("\r\n"));  // Some clients end a body with a line end too many.
    if (unread_.empty()) return Step::kNeedMore;
    // This is most often a TLS handshake, and Beast would wait for more of it.
    if (unread_[0] < 'A' || unread_[0] > 'z')
      return refuse(bad_request("this port speaks plain HTTP, not TLS"));
    request_ = {};
    parser_ = std::make_unique<Parser>();
    parser_->beast.header_limit(static_cast<std::uint32_t>(max_header_bytes_));
    parser_->beast.body_limit(max_body_bytes_);
  }
  auto& beast = parser_->beast;
  if (!beast.is_header_done()) {
    if (auto refusal = feed()) return refuse(std::move(*refusal));
    if (!beast.is_header_done()) return Step::kNeedMore;
    if (auto refusal = read_header()) return refuse(std::move(*refusal));
    beast.eager(true);
    if (!beast.is_done() && beast.get().version() >= 11 && request_.header("expect"))
      return Step::kSendContinue;
  }
  if (auto refusal = feed()) return refuse(std::move(*refusal));
  if (!beast.is_done()) return Step::kNeedMore;
  request_.body = std::move(beast.get().body());
  parser_.reset();
  return Step::kRequest;
}

std::optional<HttpResponse> HttpRequestReader::feed() {
  auto& beast = parser_->beast;
  if (unread_.empty() || beast.is_done()) return std::nullopt;
  // Beast 1.81 wrongly asserts on a last chunk that has come up to its fourth byte. More must follow.
  if (beast.chunked() && unread_.size() == 4 && unread_.starts_with("0\r\n")) return std::nullopt;
  const bool in_header = !beast.is_header_done();
  boost::system::error_code error;
  const std::size_t used = beast.put(boost::asio::buffer(unread_), error);
  unread_.erase(0, used);
  if (in_header) parser_->header_bytes += used;

  if (error == http::error::body_limit) {
    return HttpResponse::error(413, "body_too_large",
                               "the body is over " + std::to_string(max_body_bytes_) + " bytes");
  }
  // Beast's own limit starts anew with each piece that it is given, and leaves out chunk headers and
  // trailers.
  const std::size_t waiting = error == http::error::need_more ? unread_.size() : 0;
  if (error == http::error::header_limit ||
      (in_header ? parser_->header_bytes : 0) + waiting > max_header_bytes_) {
    return headers_too_large(max_header_bytes_);
  }
  // Beast would wait for a CRLF that never comes.
  if (in_header && waiting > 0 && unread_.find("\n\n") != std::string::npos) {
    return bad_request("lines must end in CRLF");
  }
  if (error && error != http::error::need_more)
    return bad_request("this is not valid HTTP/1.1: " + error.message());
  return std::nullopt;
}

// Headers are copied before the body is read, so that a trailer cannot pose as one.
std::optional<HttpResponse> HttpRequestReader::read_header() {
  const auto& message = parser_->beast.get();
  framing_ = {.keep_alive = parser_->beast.keep_alive(), .head_only = message.method() == http::verb::head};
  request_.method = framing_.head_only ? "GET" : std::string{message.method_string()};
  for (const auto& field : message) {
    std::string name{field.name_string()};
    for (char& c : name) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    request_.headers.emplace_back(std::move(name), field.value());
  }
  if (!request_.set_target({message.target().data(), message.target().size()})) {
    return HttpResponse::error(400, "bad_target",
                               "the path or query has a bad % escape, a control character or a step of dots");
  }
  if (message.version() >= 11 && message.count(http::field::host) != 1) {
    return bad_request("an HTTP/1.1 request needs one Host header");
  }
  if (const auto coding = request_.header("transfer-encoding");
      coding &&
      (!equal_ignoring_case(*coding, "chunked") || message.count(http::field::transfer_encoding) > 1)) {
    return bad_request("the only Transfer-Encoding taken is chunked");
  }
  if (const auto expect = request_.header("expect");
      expect && !equal_ignoring_case(*expect, "100-continue")) {
    return HttpResponse::error(417, "bad_expectation", "the only Expect taken is 100-continue");
  }
  return check_upgrade();
}

std::optional<HttpResponse> HttpRequestReader::check_upgrade() {
  const auto& message = parser_->beast.get();
  if (!parser_->beast.upgrade() || !http::token_list{message[http::field::upgrade]}.exists("websocket")) {
    return std::nullopt;
  }
  if (request_.header("sec-websocket-version") != "13") {
    auto refusal =
        HttpResponse::error(426, "bad_websocket_version", "the only WebSocket version spoken is 13");
    refusal.headers.emplace_back("Sec-WebSocket-Version", "13");
    return refusal;
  }
  if (message.method() != http::verb::get || message.version() < 11 ||
      request_.header("sec-websocket-key").value_or("").size() != kWebSocketKeyLength) {
    return bad_request("a WebSocket opens with an HTTP/1.1 GET that has a Sec-WebSocket-Key of 16 bytes");
  }
  if (!parser_->beast.is_done() || !unread_.empty()) {
    return bad_request("nothing may follow the request for a WebSocket until it is answered");
  }
  request_.websocket = true;
  return std::nullopt;
}

HttpRequestReader::Step HttpRequestReader::refuse(HttpResponse refusal) {
  refusal_ = std::move(refusal);
  framing_.keep_alive = false;
  return Step::kRefused;
}

std::string head_of(const HttpResponse& response, HttpFraming framing) {
  std::string head = "HTTP/1.1 " + std::to_string(response.status) + ' ' +
                     std::string{http::obsolete_reason(http::int_to_status(response.status))} +
                     "\r\nDate: " + http_date() +
                     "\r\nConnection: " + (framing.keep_alive ? "keep-alive" : "close");
  if (may_have_body(response.status))
    head += "\r\nContent-Length: " + std::to_string(response.body.view().size());
  for (const auto& [name, value] : response.headers) {
    if (is_set_by_server(name)) continue;
    append_without_controls(head += "\r\n", name);
    append_without_controls(head += ": ", value);
  }
  return head + "\r\n\r\n";
}

std::string_view body_of(const HttpResponse& response, HttpFraming framing) {
  return framing.head_only || !may_have_body(response.status) ? std::string_view{} : response.body.view();
}

}  // namespace kerf
