#include "protocol/netcode/address.hpp"

#include <algorithm>
#include <charconv>
#include <cstring>
#include <memory>

#include <sodium.h>

#include "protocol/netcode/fields.hpp"
#include "protocol/netcode/random.hpp"
#include "protocol/system/inet.hpp"

namespace kerf::netcode {
namespace {

constexpr unsigned kMappedPrefixBits = 96;
constexpr unsigned kIpBits = 128;

std::optional<unsigned> number_up_to(std::string_view text, unsigned most) {
  unsigned value = 0;
  const char* const last = std::to_address(text.end());
  const auto [end, error] = std::from_chars(std::to_address(text.begin()), last, value);
  if (error != std::errc{} || end != last || value > most) return std::nullopt;
  return value;
}

Address network_of(const Address& address, unsigned bits) {
  Address::V6 ip = address.v6();
  for (std::uint8_t& byte : ip) {
    const unsigned kept = std::min(bits, 8U);
    byte &= static_cast<std::uint8_t>(0xff00U >> kept);
    bits -= kept;
  }
  return {ip, 0};
}

}  // namespace

Address::Address(const V4& ip, std::uint16_t port) : port_{port} { std::ranges::copy(ip, ip_.begin() + 12); }

std::optional<Address> Address::parse(std::string_view text) {
  const std::size_t colon = text.rfind(':');
  if (colon == std::string_view::npos) return std::nullopt;
  const std::string_view host = text.substr(0, colon);
  const auto port = number_up_to(text.substr(colon + 1), UINT16_MAX);
  // Without brackets, the last group of an IPv6 address would pass for a port.
  if (!port || (host.find(':') != std::string_view::npos && !host.starts_with('['))) return std::nullopt;
  return parse_ip(host, static_cast<std::uint16_t>(*port));
}

std::optional<Address> Address::parse_ip(std::string_view text, std::uint16_t port) {
  if (text.size() > INET6_ADDRSTRLEN + 2 || text.find('\0') != std::string_view::npos) return std::nullopt;
  const bool bracketed = text.starts_with('[') && text.ends_with(']');
  const std::string host{bracketed ? text.substr(1, text.size() - 2) : text};
  if (V4 ip{}; !bracketed && inet_pton(AF_INET, host.c_str(), ip.data()) == 1) return Address{ip, port};
  if (V6 ip{}; inet_pton(AF_INET6, host.c_str(), ip.data()) == 1) return Address{ip, port};
  return std::nullopt;
}

std::optional<Address> Address::from_sockaddr(const sockaddr* address) {
  if (address->sa_family == AF_INET) {
    sockaddr_in in{};
    std::memcpy(&in, address, sizeof in);
    V4 ip{};
    std::memcpy(ip.data(), &in.sin_addr, ip.size());
    return Address{ip, ntohs(in.sin_port)};
  }
  if (address->sa_family != AF_INET6) return std::nullopt;
  sockaddr_in6 in{};
  std::memcpy(&in, address, sizeof in);
  V6 ip{};
  std::memcpy(ip.data(), &in.sin6_addr, ip.size());
  return Address{ip, ntohs(in.sin6_port)};
}

unsigned Address::to_sockaddr(sockaddr* out, bool for_v6_socket) const {
  if (is_v4() && !for_v6_socket) {
    sockaddr_in in{.sin_family = AF_INET, .sin_port = htons(port_)};
    std::memcpy(&in.sin_addr, v4().data(), sizeof in.sin_addr);
    std::memcpy(out, &in, sizeof in);
    return sizeof in;
  }
  sockaddr_in6 in{.sin6_family = AF_INET6, .sin6_port = htons(port_)};
  std::memcpy(&in.sin6_addr, ip_.data(), sizeof in.sin6_addr);
  std::memcpy(out, &in, sizeof in);
  return sizeof in;
}

std::string Address::to_string() const {
  return (is_v4() ? ip_string() : '[' + ip_string() + ']') + ':' + std::to_string(port_);
}

std::string Address::ip_string() const {
  std::array<char, INET6_ADDRSTRLEN> text{};
  return is_v4() ? inet_ntop(AF_INET, v4().data(), text.data(), text.size())
                 : inet_ntop(AF_INET6, ip_.data(), text.data(), text.size());
}

bool Address::is_v4() const {
  static constexpr std::array<std::uint8_t, 12> kMappedPrefix{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff};
  return std::memcmp(ip_.data(), kMappedPrefix.data(), kMappedPrefix.size()) == 0;
}

bool Address::is_loopback() const {
  return is_v4() ? v4()[0] == 127 : ip_ == V6{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1};
}

bool Address::is_unspecified() const { return is_v4() ? v4() == V4{} : ip_ == V6{}; }

bool Address::is_private() const {
  static const std::array ranges{*Subnet::parse("10.0.0.0/8"),     *Subnet::parse("172.16.0.0/12"),
                                 *Subnet::parse("192.168.0.0/16"), *Subnet::parse("100.64.0.0/10"),
                                 *Subnet::parse("169.254.0.0/16"), *Subnet::parse("fc00::/7"),
                                 *Subnet::parse("fe80::/10")};
  return any_contains(ranges, *this);
}

Address Address::limit_key() const { return is_v4() ? with_port(0) : network_of(*this, 64); }

AddressHash::AddressHash() { system_random()(key_); }

std::size_t AddressHash::operator()(const Address& address) const {
  std::array<std::uint8_t, sizeof(Address::V6) + sizeof(std::uint16_t)> input{};
  FieldWriter{input}.put(address.v6(), address.port());
  std::array<std::uint8_t, crypto_shorthash_BYTES> hash{};
  crypto_shorthash(hash.data(), input.data(), input.size(), key_.data());
  return static_cast<std::size_t>(FieldReader{hash}.take_integer(hash.size()));
}

std::optional<Subnet> Subnet::parse(std::string_view text) {
  const std::size_t slash = text.find('/');
  const std::string_view host = text.substr(0, slash);
  const auto address = Address::parse_ip(host);
  if (!address) return std::nullopt;
  if (slash == std::string_view::npos) return Subnet{*address, kIpBits};
  const unsigned implied = host.find(':') == std::string_view::npos ? kMappedPrefixBits : 0;
  const auto bits = number_up_to(text.substr(slash + 1), kIpBits - implied);
  if (!bits) return std::nullopt;
  return Subnet{network_of(*address, implied + *bits), implied + *bits};
}

bool Subnet::contains(const Address& address) const {
  return address.is_v4() == base_.is_v4() && network_of(address, bits_) == base_;
}

std::string Subnet::to_string() const {
  return base_.ip_string() + '/' + std::to_string(base_.is_v4() ? bits_ - kMappedPrefixBits : bits_);
}

bool any_contains(std::span<const Subnet> subnets, const Address& address) {
  return std::ranges::any_of(subnets, [&](const Subnet& subnet) { return subnet.contains(address); });
}

}  // namespace kerf::netcode
