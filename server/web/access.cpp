#include "server/web/access.hpp"

#include <algorithm>
#include <optional>

namespace kerf {
namespace {

// Removes the last item from a comma-separated list, and returns it.
std::string_view take_last_item(std::string_view& list) {
  const std::size_t comma = list.rfind(',');
  std::string_view item = comma == std::string_view::npos ? list : list.substr(comma + 1);
  list = list.substr(0, comma == std::string_view::npos ? 0 : comma);
  item.remove_prefix(std::min(item.find_first_not_of(" \t"), item.size()));
  return item.substr(0, item.find_last_not_of(" \t") + 1);
}

struct HostAndPort {
  std::string_view host;
  std::string_view port;  // Empty if there is none.
};

// An IPv6 address has colons too, but it ends in a bracket.
HostAndPort split_port(std::string_view text) {
  const std::size_t last = text.find_last_not_of("0123456789");
  if (last == std::string_view::npos || text[last] != ':') return {text, {}};
  return {text.substr(0, last), text.substr(last + 1)};
}

// Browsers leave a scheme's default port out of Origin, but people and native clients may write it.
std::string_view without_default_port(std::string_view origin) {
  const auto [rest, port] = split_port(origin);
  const auto has_scheme = [&](std::string_view scheme) {
    return equal_ignoring_case(origin.substr(0, scheme.size()), scheme);
  };
  return (port == "80" && has_scheme("http://")) || (port == "443" && has_scheme("https://")) ? rest : origin;
}

// Proxies and native WebSocket libraries add the port to one header or drop it from the other, so ports are
// compared only when both headers have one.
bool origin_matches_header(const HttpRequest& request, std::string_view header) {
  const std::string_view origin = request.header("origin").value_or("");
  const std::size_t scheme = origin.find("://");
  if (scheme == std::string_view::npos) return false;
  const HostAndPort page = split_port(origin.substr(scheme + 3));
  const HostAndPort server = split_port(request.header(header).value_or(""));
  return !page.host.empty() && equal_ignoring_case(page.host, server.host) &&
         (page.port.empty() || server.port.empty() || page.port == server.port);
}

// Anyone can send any bytes in a header, and they must not pass for the log's own words.
std::string quoted_header(const HttpRequest& request, std::string_view header) {
  constexpr std::size_t kMaxBytes = 100;
  const std::string_view value = request.header(header).value_or("");
  std::string text{value.substr(0, kMaxBytes)};
  std::ranges::replace_if(
      text, [](unsigned char c) { return c < ' ' || c > '~' || c == '"' || c == '\\'; }, '?');
  return '"' + text + (value.size() > kMaxBytes ? "...\"" : "\"");
}

}  // namespace

bool AccessRules::trusts(const Address& peer) const {
  return peer.is_loopback() || netcode::any_contains(trusted_proxies, peer);
}

Address AccessRules::client_of(const HttpRequest& request) const {
  std::string forwarded;
  for (const auto& [name, value] : request.headers) {
    if (name == "x-forwarded-for") forwarded += (forwarded.empty() ? "" : ",") + value;
  }
  Address client = request.peer;
  for (std::string_view rest = forwarded; !rest.empty() && trusts(client);) {
    const std::string_view item = take_last_item(rest);
    std::optional<Address> hop = Address::parse_ip(item);
    if (!hop) hop = Address::parse(item);
    // An unreadable hop must not pass for the proxy itself, which may be exempt from limits.
    if (!hop) return Address{};
    client = *hop;
  }
  return client;
}

bool AccessRules::allows_origin(const HttpRequest& request) const {
  const std::optional<std::string_view> origin = request.header("origin");
  if (!origin) return true;
  const auto is_listed = [&](const std::string& allowed) {
    return allowed == "*" ||
           equal_ignoring_case(without_default_port(allowed), without_default_port(*origin));
  };
  return std::ranges::any_of(origins, is_listed) || origin_matches_header(request, "host") ||
         (trusts(request.peer) && origin_matches_header(request, "x-forwarded-host"));
}

void OriginRefusalLog::record(const HttpRequest& request, Instant now) {
  if (!lines_.take(now)) {
    ++unlogged_;
    return;
  }
  std::string message = "refused a request from " + request.peer.ip_string() + " (bad_origin): its Origin " +
                        quoted_header(request, "origin");
  if (origin_matches_header(request, "x-forwarded-host")) {
    message += " matches only X-Forwarded-Host; if that address is your proxy, add it to --trusted-proxies";
  } else {
    message += " does not match its Host " + quoted_header(request, "host") +
               "; if that page is yours, add it to --origins, or have your proxy pass the Host header on";
  }
  if (unlogged_ > 0) message += " (" + std::to_string(unlogged_) + " earlier refusals were not logged)";
  unlogged_ = 0;
  log_({LogLevel::kWarning, std::move(message)});
}

}  // namespace kerf
