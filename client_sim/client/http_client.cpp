#include "client_sim/client/http_client.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <future>
#include <system_error>
#include <thread>

#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>
#include <netdb.h>
#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "client_sim/client/http_endpoint.hpp"

namespace kerf {
namespace {

namespace http = boost::beast::http;
using Cause = HttpFailure::Cause;

constexpr std::size_t kMaxAnswerHeaderBytes = 32 * 1024;

/// Carries a failure up to http_fetch().
struct FetchError : std::runtime_error {
  FetchError(Cause why, const std::string& message) : std::runtime_error{message}, cause{why} {}
  Cause cause;
};

bool same_name(std::string_view a, std::string_view b) {
  return boost::beast::iequals({a.data(), a.size()}, {b.data(), b.size()});
}

bool has_control(std::string_view text) {
  return std::ranges::any_of(text, [](unsigned char c) { return c < ' ' || c == 127; });
}

bool is_word(std::string_view text) {
  return !text.empty() && !has_control(text) && text.find_first_of(" :") == std::string_view::npos;
}

struct Url {
  std::string authority;  // As written.
  std::string host;
  std::uint16_t port = 80;
  std::string target;
};

std::string_view without_scheme(std::string_view text) {
  const std::size_t end = text.find("://");
  if (end == std::string_view::npos || text.find_first_of("/?") < end) return text;
  if (same_name(text.substr(0, end), "https")) {
    throw FetchError{
        Cause::kBadCall,
        "the built-in HTTP client has no TLS: for an https:// server, supply your own HTTP function"};
  }
  if (!same_name(text.substr(0, end), "http"))
    throw FetchError{Cause::kBadCall, "the URL must start with http://"};
  return text.substr(end + 3);
}

Url parse_url(std::string_view text) {
  if (has_control(text) || text.find(' ') != std::string_view::npos) {
    throw FetchError{Cause::kBadCall, "the URL has a space or a control character"};
  }
  text = without_scheme(text.substr(0, text.find('#')));
  const std::string_view authority = text.substr(0, text.find_first_of("/?"));
  if (authority.find('@') != std::string_view::npos) {
    throw FetchError{Cause::kBadCall, "the URL cannot hold a user name; send an Authorization header"};
  }
  Url url{.authority = std::string{authority}, .target = std::string{text.substr(authority.size())}};
  if (!url.target.starts_with('/')) url.target.insert(0, "/");

  const std::size_t colon = authority.find(':', authority.starts_with('[') ? authority.find(']') : 0);
  url.host = authority.substr(0, colon);
  if (url.host.empty()) throw FetchError{Cause::kBadCall, "the URL has no host"};
  if (colon == std::string_view::npos) return url;
  const char* const last = authority.data() + authority.size();
  const auto [end, error] = std::from_chars(&authority[colon] + 1, last, url.port);
  if (error != std::errc{} || end != last || url.port == 0) {
    throw FetchError{Cause::kBadCall, "the port in " + url.authority +
                                          " is not from 1 to 65535 (an IPv6 address goes in brackets)"};
  }
  return url;
}

std::string request_bytes(const HttpCall& call, const Url& url) {
  if (!is_word(call.method)) throw FetchError{Cause::kBadCall, "the method is not one word"};
  auto headers = call.headers;
  const auto add_default = [&](const char* name, const std::string& value) {
    if (std::ranges::none_of(headers, [&](const auto& header) { return same_name(header.first, name); })) {
      headers.emplace_back(name, value);
    }
  };
  add_default("Host", url.authority);
  add_default("Connection", "close");
  if (!call.body.empty() || (call.method != "GET" && call.method != "HEAD")) {
    add_default("Content-Length", std::to_string(call.body.size()));
  }
  std::string bytes = call.method + ' ' + url.target + " HTTP/1.1\r\n";
  for (const auto& [name, value] : headers) {
    if (!is_word(name)) throw FetchError{Cause::kBadCall, "a header's name is not one word"};
    if (has_control(value))
      throw FetchError{Cause::kBadCall, "the header " + name + " has a control character"};
    bytes.append(name).append(": ").append(value).append("\r\n");
  }
  return bytes + "\r\n" + call.body;
}

struct Lookup {
  int error = 0;
  std::vector<Address> addresses;
};

Lookup look_up(const std::string& host, std::uint16_t port) {
  const addrinfo hints{.ai_socktype = SOCK_STREAM};
  addrinfo* list = nullptr;
  Lookup found{getaddrinfo(host.c_str(), nullptr, &hints, &list)};
  if (found.error != 0) return found;
  for (const addrinfo* entry = list; entry; entry = entry->ai_next) {
    if (const auto address = Address::from_sockaddr(entry->ai_addr))
      found.addresses.push_back(address->with_port(port));
  }
  freeaddrinfo(list);
  return found;
}

std::vector<Address> resolve(const Url& url, Instant deadline) {
  if (const auto literal = Address::parse_ip(url.host, url.port)) return {*literal};
  // getaddrinfo has no timeout, so it gets a thread that can be left behind.
  std::packaged_task<Lookup()> task{[url] { return look_up(url.host, url.port); }};
  auto result = task.get_future();
  std::thread thread{std::move(task)};
  if (result.wait_until(deadline) != std::future_status::ready) {
    thread.detach();
    throw FetchError{Cause::kTimedOut, "timed out looking up " + url.host};
  }
  thread.join();
  Lookup found = result.get();
  if (found.addresses.empty()) {
    throw FetchError{Cause::kUnknownHost,
                     "cannot find the host " + url.host + ": " + gai_strerror(found.error)};
  }
  return std::move(found.addresses);
}

/// A TCP connection on which every wait ends by one deadline.
class TimedStream {
 public:
  TimedStream(std::string name, Instant deadline) : name_{std::move(name)}, deadline_{deadline} {}
  TimedStream(const TimedStream&) = delete;
  TimedStream& operator=(const TimedStream&) = delete;
  ~TimedStream() { hang_up(); }

  void connect_to_one_of(std::span<const Address> addresses) {
    int error = 0;
    for (; !addresses.empty(); addresses = addresses.subspan(1)) {
      // An address that stays silent must leave time for the others.
      const Instant now = Instant::clock::now();
      error = dial(addresses.front(), now + (deadline_ - now) / std::ssize(addresses));
      if (error == 0) return;
    }
    throw FetchError{Cause::kUnreachable,
                     "cannot connect to " + name_ + ": " + std::generic_category().message(error)};
  }

  /// Stops early if the server hangs up, since it may have said why.
  void write(std::string_view bytes) {
    while (!bytes.empty()) {
      await(POLLOUT);
      const ssize_t sent = send(descriptor_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
      if (sent < 0 && errno != EAGAIN) return;
      bytes.remove_prefix(std::max<ssize_t>(sent, 0));
    }
  }

  /// Appends to `bytes`. False at the stream's end.
  bool read(std::string& bytes) {
    std::array<char, 16 * 1024> chunk{};
    await(POLLIN);
    const ssize_t size = recv(descriptor_, chunk.data(), chunk.size(), 0);
    if (size < 0 && errno != EAGAIN)
      fail(Cause::kCutOff, "broke the connection before its answer was complete");
    bytes.append(chunk.data(), std::max<ssize_t>(size, 0));
    return size != 0;
  }

  [[noreturn]] void fail(Cause cause, const std::string& what) const {
    throw FetchError{cause, name_ + ' ' + what};
  }

 private:
  int dial(const Address& address, Instant until) {
    hang_up();
    descriptor_ = socket(address.is_v4() ? AF_INET : AF_INET6, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (descriptor_ < 0) return errno;
    sockaddr_in6 storage{};
    auto* const name = reinterpret_cast<sockaddr*>(&storage);
    if (connect(descriptor_, name, address.to_sockaddr(name)) != 0 && errno != EINPROGRESS) return errno;
    if (!ready(POLLOUT, until)) return ETIMEDOUT;
    int error = 0;
    socklen_t size = sizeof error;
    getsockopt(descriptor_, SOL_SOCKET, SO_ERROR, &error, &size);
    return error;
  }

  [[nodiscard]] bool ready(short events, Instant until) const {
    for (Instant now = Instant::clock::now(); now < until; now = Instant::clock::now()) {
      pollfd watch{descriptor_, events, 0};
      const auto wait = std::chrono::ceil<std::chrono::milliseconds>(until - now).count();
      if (poll(&watch, 1, static_cast<int>(std::min<std::int64_t>(wait, INT32_MAX))) > 0) return true;
    }
    return false;
  }

  void await(short events) const {
    if (!ready(events, deadline_)) fail(Cause::kTimedOut, "did not answer in time");
  }

  void hang_up() {
    if (descriptor_ >= 0) close(std::exchange(descriptor_, -1));
  }

  std::string name_;
  Instant deadline_;
  int descriptor_ = -1;
};

HttpAnswer read_answer(TimedStream& stream, std::string& unread, const HttpCall& call) {
  http::response_parser<http::string_body> parser;
  parser.header_limit(kMaxAnswerHeaderBytes);
  parser.body_limit(call.max_answer_bytes);
  parser.skip(call.method == "HEAD");
  std::size_t header_bytes = 0;
  boost::system::error_code error;
  while (!parser.is_done()) {
    const bool starved = unread.empty() || error == http::error::need_more;
    error = {};
    if (starved && !stream.read(unread)) {
      if (parser.is_header_done()) parser.put_eof(error);
      if (parser.is_done() && !error) break;
      stream.fail(Cause::kCutOff, "closed the connection before its answer was complete");
    }
    // Beast 1.81 wrongly asserts on a last chunk that has come up to its fourth byte. More must follow.
    if (parser.chunked() && unread.size() == 4 && unread.starts_with("0\r\n")) {
      error = http::error::need_more;
      continue;
    }
    // The parser is not eager, so each call takes header or body, never both.
    const bool in_header = !parser.is_header_done();
    const std::size_t used = unread.empty() ? 0 : parser.put(boost::asio::buffer(unread), error);
    unread.erase(0, used);
    if (in_header) header_bytes += used;
    if (error == http::error::body_limit) {
      stream.fail(Cause::kTooLarge, "answered with over " + std::to_string(call.max_answer_bytes) + " bytes");
    }
    const std::size_t waiting = error == http::error::need_more ? unread.size() : 0;
    if (error == http::error::header_limit || header_bytes + waiting > kMaxAnswerHeaderBytes) {
      stream.fail(Cause::kTooLarge,
                  "answered with over " + std::to_string(kMaxAnswerHeaderBytes) + " bytes of headers");
    }
    if (error && error != http::error::need_more) {
      stream.fail(Cause::kNotHttp, "did not answer in HTTP: " + error.message());
    }
  }
  HttpAnswer answer{.status = static_cast<int>(parser.get().result_int()),
                    .body = std::move(parser.get().body())};
  for (const auto& field : parser.get()) answer.headers.emplace_back(field.name_string(), field.value());
  return answer;
}

}  // namespace

std::optional<std::string_view> HttpAnswer::header(std::string_view name) const {
  const auto found =
      std::ranges::find_if(headers, [&](const auto& field) { return same_name(field.first, name); });
  return found == headers.end() ? std::nullopt : std::optional<std::string_view>{found->second};
}

HttpAnswer http_fetch(const HttpCall& call) {
  try {
    const Instant now = Instant::clock::now();
    const Instant deadline = now + std::min(call.timeout, Instant::max() - now);
    const Url url = parse_url(call.url);
    const std::string request = request_bytes(call, url);
    TimedStream stream{url.authority, deadline};
    stream.connect_to_one_of(resolve(url, deadline));
    stream.write(request);
    std::string unread;
    while (true) {
      HttpAnswer answer = read_answer(stream, unread, call);
      if (answer.status >= 200 || answer.status == 101)
        return answer;  // The other 1xx come before the answer.
    }
  } catch (const FetchError& error) {
    return {.failure = HttpFailure{error.cause, error.what()}};
  }
}

HttpEndpoint http_locate(std::string_view url) {
  const Url parts = parse_url(url);
  return {resolve(parts, Instant::clock::now() + HttpCall{}.timeout), parts.authority, parts.target};
}

std::string join_url(std::string_view server, std::string_view route) {
  while (server.ends_with('/')) server.remove_suffix(1);
  return std::string{server} + (route.starts_with('/') ? "" : "/") + std::string{route};
}

}  // namespace kerf
