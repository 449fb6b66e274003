#include "server/serve/name_lookup.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <memory>
#include <stdexcept>
#include <utility>
#include <vector>

#include <arpa/nameser.h>
#include <netdb.h>
#include <resolv.h>

namespace kerf {
namespace {

std::optional<Address> preferred_address(const std::vector<Address>& addresses) {
  if (addresses.empty()) return std::nullopt;
  return std::ranges::min(addresses, {},
                          [](const Address& a) { return std::pair{a.is_loopback(), !a.is_v4()}; });
}

// Adds the A or AAAA records of a name. `Ip` is the array of bytes that such a record holds.
template <typename Ip>
void add_dns_records(const std::string& name, ns_type type, std::vector<Address>& addresses) {
  std::array<unsigned char, 4096> answer{};
  const int size = res_query(name.c_str(), ns_c_in, type, answer.data(), answer.size());
  ns_msg message{};
  if (size < 0 || size > std::ssize(answer) || ns_initparse(answer.data(), size, &message) != 0) return;
  ns_rr record{};
  for (int i = 0; ns_parserr(&message, ns_s_an, i, &record) == 0; ++i) {
    Ip ip{};
    if (ns_rr_type(record) != type || ns_rr_rdlen(record) != ip.size()) continue;
    std::memcpy(ip.data(), ns_rr_rdata(record), ip.size());
    addresses.emplace_back(ip, 0);
  }
}

}  // namespace

Address look_up(const std::string& name) {
  addrinfo* list = nullptr;
  if (const int error = getaddrinfo(name.c_str(), nullptr, nullptr, &list); error != 0)
    throw std::runtime_error{gai_strerror(error)};
  const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owner{list, freeaddrinfo};
  std::vector<Address> addresses;
  for (const addrinfo* entry = list; entry != nullptr; entry = entry->ai_next) {
    if (const std::optional<Address> address = Address::from_sockaddr(entry->ai_addr))
      addresses.push_back(*address);
  }
  if (addresses.empty()) throw std::runtime_error{"it has no IP address"};
  return *preferred_address(addresses);
}

std::optional<Address> look_up_in_dns(const std::string& name) {
  std::vector<Address> addresses;
  add_dns_records<Address::V4>(name, ns_t_a, addresses);
  if (addresses.empty()) add_dns_records<Address::V6>(name, ns_t_aaaa, addresses);
  return preferred_address(addresses);
}

}  // namespace kerf
