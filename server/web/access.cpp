#include "server/web/access.hpp"

#include <algorithm>

namespace kerf {
namespace {

// Takes the last item off a list with commas.
std::string_view take_last_item(std::string_view& list) {
  const std::size_t comma = list.rfind(',');
  std::string_view item = comma == std::string_view::npos ? list : list.substr(comma + 1);
  list = list.substr(0, comma == std::string_view::npos ? 0 : comma);
  item.remove_prefix(std::min(item.find_first_not_of(" \t"), item.size()));
  return item.substr(0, item.find_last_not_of(" \t") + 1);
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
  const auto names_it = [&](const std::string& allowed) {
    return allowed == "*" || equal_ignoring_case(allowed, *origin);
  };
  if (std::ranges::any_of(origins, names_it)) return true;

  const std::size_t scheme = origin->find("://");
  if (scheme == std::string_view::npos) return false;
  const auto is_host = [&](std::string_view header) {
    return equal_ignoring_case(request.header(header).value_or("/"), origin->substr(scheme + 3));
  };
  return is_host("host") || (trusts(request.peer) && is_host("x-forwarded-host"));
}

}  // namespace kerf
