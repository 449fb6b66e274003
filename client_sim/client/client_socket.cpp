#include "client_sim/client/client_socket.hpp"

#include <cerrno>
#include <system_error>
#include <utility>

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

namespace kerf {

ClientSocket::ClientSocket(const Address& server)
    : descriptor_{socket(server.is_v4() ? AF_INET : AF_INET6, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0)},
      server_{server} {
  sockaddr_in6 storage{};
  auto* const name = reinterpret_cast<sockaddr*>(&storage);
  if (descriptor_ >= 0 && connect(descriptor_, name, server.to_sockaddr(name)) == 0) return;
  const int error = errno;
  if (descriptor_ >= 0) close(descriptor_);
  throw std::system_error{error, std::generic_category(),
                          "cannot open a UDP socket to " + server.to_string()};
}

ClientSocket::ClientSocket(ClientSocket&& other) noexcept { *this = std::move(other); }

ClientSocket& ClientSocket::operator=(ClientSocket&& other) noexcept {
  std::swap(descriptor_, other.descriptor_);
  std::swap(server_, other.server_);
  std::swap(refusals_, other.refusals_);
  return *this;
}

ClientSocket::~ClientSocket() {
  if (descriptor_ >= 0) close(descriptor_);
}

bool ClientSocket::send(ByteView datagram) {
  const auto sent = [&] { return ::send(descriptor_, datagram.data(), datagram.size(), 0) >= 0; };
  // An ICMP error for an earlier datagram makes this send fail, so it is tried once more.
  return sent() || (note_refusal(errno) && sent());
}

std::optional<ByteView> ClientSocket::receive(std::span<std::uint8_t> buffer) {
  while (true) {
    const ssize_t size = recv(descriptor_, buffer.data(), buffer.size(), MSG_TRUNC);
    if (size < 0 && !note_refusal(errno)) return std::nullopt;
    if (size >= 0 && std::cmp_less_equal(size, buffer.size())) return buffer.first(size);
  }
}

Address ClientSocket::local_address() const {
  sockaddr_in6 storage{};
  auto* const name = reinterpret_cast<sockaddr*>(&storage);
  socklen_t size = sizeof storage;
  getsockname(descriptor_, name, &size);
  return Address::from_sockaddr(name).value_or(Address{});
}

bool ClientSocket::note_refusal(int error) {
  const bool refused = error == ECONNREFUSED || error == EHOSTUNREACH || error == ENETUNREACH;
  if (refused) ++refusals_;
  return refused;
}

}  // namespace kerf
