#include "server/net/bound_socket.hpp"

#include <cerrno>
#include <system_error>
#include <utility>

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

namespace kerf::net {
namespace {

std::string listen_cause(int error) {
  switch (error) {
    case EADDRINUSE:
      return "the port is in use";
    case EADDRNOTAVAIL:
      return "this machine does not have that address";
    case EACCES:
      return "permission denied (a port under 1024 needs privileges)";
    case EAFNOSUPPORT:
      return "IPv6 is turned off on this machine";
    default:
      return std::generic_category().message(error);
  }
}

bool prepare_to_bind(int descriptor, Transport transport, const Address& address) {
  if (!address.is_v4() && !set_socket_option(descriptor, IPPROTO_IPV6, IPV6_V6ONLY, 0)) return false;
  // On UDP, SO_REUSEADDR would let a second server bind the same port with no error.
  if (transport == Transport::kTcp) return set_socket_option(descriptor, SOL_SOCKET, SO_REUSEADDR, 1);
  if (!address.is_unspecified()) return true;
  // On a wildcard, each datagram must say which of this machine's addresses it was sent to.
  return address.is_v4() ? set_socket_option(descriptor, IPPROTO_IP, IP_PKTINFO, 1)
                         : set_socket_option(descriptor, IPPROTO_IPV6, IPV6_RECVPKTINFO, 1);
}

}  // namespace

ListenError::ListenError(Transport transport, const Address& address, int error)
    : std::runtime_error{std::string{"cannot listen on "} + (transport == Transport::kUdp ? "UDP " : "TCP ") +
                         address.to_string() + ": " + listen_cause(error)},
      error_{error} {}

bool ListenError::port_in_use() const { return error_ == EADDRINUSE; }

BoundSocket::BoundSocket(Transport transport, const Address& address)
    : descriptor_{socket(
          address.is_v4() ? AF_INET : AF_INET6,
          (transport == Transport::kUdp ? SOCK_DGRAM : SOCK_STREAM) | SOCK_NONBLOCK | SOCK_CLOEXEC, 0)} {
  if (descriptor_ < 0) throw ListenError{transport, address, errno};
  sockaddr_in6 storage{};
  auto* const name = reinterpret_cast<sockaddr*>(&storage);
  socklen_t size = address.to_sockaddr(name);
  if (!prepare_to_bind(descriptor_, transport, address) || bind(descriptor_, name, size) != 0 ||
      (transport == Transport::kTcp && listen(descriptor_, SOMAXCONN) != 0) ||
      getsockname(descriptor_, name, &size) != 0) {
    const int error = errno;
    close(descriptor_);
    throw ListenError{transport, address, error};
  }
  address_ = Address::from_sockaddr(name).value_or(address);
}

BoundSocket::~BoundSocket() {
  if (descriptor_ >= 0) close(descriptor_);
}

int BoundSocket::release() { return std::exchange(descriptor_, -1); }

bool set_socket_option(int descriptor, int level, int option, int value) {
  return setsockopt(descriptor, level, option, &value, sizeof value) == 0;
}

}  // namespace kerf::net
