// An IP address with a port, and ranges of addresses.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

struct sockaddr;

namespace kerf::netcode {

/// IPv4 or IPv6. An IPv4-mapped IPv6 address, as a dual-stack socket reports it, is the IPv4 address.
class Address {
 public:
  using V4 = std::array<std::uint8_t, 4>;
  using V6 = std::array<std::uint8_t, 16>;

  Address() = default;  // 0.0.0.0:0
  Address(const V4& ip, std::uint16_t port);
  Address(const V6& ip, std::uint16_t port) : ip_{ip}, port_{port} {}

  [[nodiscard]] static Address loopback(std::uint16_t port = 0) { return {V4{127, 0, 0, 1}, port}; }
  /// Reads "192.0.2.1:80" or "[2001:db8::1]:80". It does not resolve host names.
  [[nodiscard]] static std::optional<Address> parse(std::string_view text);
  /// Reads an address with no port: "192.0.2.1", "2001:db8::1" or "[2001:db8::1]".
  [[nodiscard]] static std::optional<Address> parse_ip(std::string_view text, std::uint16_t port = 0);
  /// Empty for another family than AF_INET and AF_INET6.
  [[nodiscard]] static std::optional<Address> from_sockaddr(const sockaddr* address);

  /// Fills `out`, which must be large enough for a sockaddr_in6, and returns the size used.
  /// With `for_v6_socket`, an IPv4 address is written in its mapped form.
  unsigned to_sockaddr(sockaddr* out, bool for_v6_socket = false) const;
  [[nodiscard]] std::string to_string() const;  // As parse() reads it.
  [[nodiscard]] std::string ip_string() const;  // No port, no brackets.

  [[nodiscard]] bool is_v4() const;
  [[nodiscard]] V4 v4() const { return {ip_[12], ip_[13], ip_[14], ip_[15]}; }
  [[nodiscard]] const V6& v6() const { return ip_; }  // The mapped form, for IPv4.
  [[nodiscard]] std::uint16_t port() const { return port_; }
  [[nodiscard]] Address with_port(std::uint16_t port) const { return {ip_, port}; }

  [[nodiscard]] bool is_loopback() const;
  [[nodiscard]] bool is_unspecified() const;  // 0.0.0.0 or ::
  /// Not reachable from the internet: private, carrier-grade NAT, link-local or unique local.
  [[nodiscard]] bool is_private() const;
  /// The key for per-address limits: the IPv4 address, or the IPv6 /64 that one customer gets, with port 0.
  [[nodiscard]] Address limit_key() const;

  friend auto operator<=>(const Address&, const Address&) = default;

 private:
  V6 ip_{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff, 0, 0, 0, 0};
  std::uint16_t port_ = 0;
};

/// SipHash under a random key, so that an attacker cannot fill one bucket of a hash table.
/// The order of such a table differs from run to run.
class AddressHash {
 public:
  AddressHash();
  std::size_t operator()(const Address& address) const;

 private:
  std::array<std::uint8_t, 16> key_{};
};

/// A CIDR range. An IPv6 range holds no IPv4 address, nor the other way round.
class Subnet {
 public:
  /// "10.0.0.0/8", "2001:db8::/32", or one address alone.
  [[nodiscard]] static std::optional<Subnet> parse(std::string_view text);
  [[nodiscard]] bool contains(const Address& address) const;
  [[nodiscard]] std::string to_string() const;

  friend bool operator==(const Subnet&, const Subnet&) = default;

 private:
  Subnet(const Address& base, unsigned bits) : base_{base}, bits_{bits} {}

  Address base_;
  unsigned bits_;  // The prefix length, counted in the 128 bits of Address::v6().
};

[[nodiscard]] bool any_contains(std::span<const Subnet> subnets, const Address& address);

}  // namespace kerf::netcode

namespace kerf {
using netcode::Address;
using netcode::AddressHash;
using netcode::Subnet;
}  // namespace kerf
