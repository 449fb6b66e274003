#include "server/serve/public_address.hpp"

#include <algorithm>
#include <vector>

#include "server/serve/machine.hpp"
#include "server/serve/name_lookup.hpp"
#include "server/settings/setting.hpp"

namespace kerf {
namespace {

// RFC 6761 reserves these names for loopback, so whoever gives one means it.
bool is_localhost(const std::string& name) {
  const std::string dotted = '.' + lower_cased(name);
  return dotted.ends_with(".localhost") || dotted.ends_with(".localhost.");
}

// A public address on which the server listens. IPv4 comes first, since more players have it.
std::optional<Address> own_public_address(const Address& listen) {
  std::vector<Address> own = listen.is_unspecified() ? interface_addresses() : std::vector{listen};
  std::erase_if(own, [&](const Address& address) {
    return address.is_loopback() || address.is_private() || (listen.is_v4() && !address.is_v4());
  });
  if (own.empty()) return std::nullopt;
  return std::ranges::max(own, {}, &Address::is_v4);
}

}  // namespace

std::optional<LogLine> replace_loopback(Address& address, const std::string& name, const Address& listen) {
  if (!address.is_loopback() || is_localhost(name)) return std::nullopt;
  const std::string cause = "the public address " + in_quotes(name) + " resolves to " + address.ip_string() +
                            " on this machine, probably through /etc/hosts";
  const std::string remedy = "give --public-address an IP address, or take the name out of /etc/hosts";

  // A server that listens on loopback is a local trial, which must not send its players to the real one.
  if (!listen.is_loopback()) {
    if (const std::optional<Address> found = look_up_in_dns(name); found && !found->is_loopback()) {
      address = found->with_port(address.port());
      return LogLine{LogLevel::kInfo, cause + "; tokens name " + address.to_string() + ", from DNS"};
    }
    // systemd-resolved answers DNS queries from /etc/hosts too. Even so, the name stands for this machine.
    if (const std::optional<Address> own = own_public_address(listen)) {
      address = own->with_port(address.port());
      return LogLine{LogLevel::kWarning, cause + "; tokens name this machine's " + address.to_string() +
                                             " instead. If that is wrong, " + remedy};
    }
  }
  return LogLine{LogLevel::kWarning, cause + ", and other machines cannot reach that; " + remedy};
}

}  // namespace kerf
