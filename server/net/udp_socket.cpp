#include "server/net/udp_socket.hpp"

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cstring>
#include <utility>

#include <linux/sock_diag.h>
#include <netinet/in.h>
#include <sys/socket.h>

namespace kerf::net {
namespace {

// Linux reports a datagram that a full device queue dropped only to a socket with IP_RECVERR. That option
// also delivers ICMP errors, such as "port unreachable" from a player who has gone. Each one fails the next
// send or receive on any thread, whichever peer that call is for. It also stays in the socket's error queue,
// where it takes up receive buffer and keeps the socket ready for poll. So a call that fails empties that
// queue, and is made again.

// Another ICMP error can arrive between two attempts, and a lasting fault, such as no route, looks like one.
constexpr int kMaxAttempts = 8;

bool may_come_from_icmp(int error) {
  constexpr std::array kErrors{ECONNREFUSED, EHOSTUNREACH, ENETUNREACH, EHOSTDOWN, ENONET,
                               ENOPROTOOPT,  EMSGSIZE,     EOPNOTSUPP,  EACCES,    EPROTO};
  return std::ranges::find(kErrors, error) != kErrors.end();
}

void discard_queued_errors(int descriptor) {
  // A flood must not keep a thread here. Whatever is left fails the next call, which comes back for it.
  constexpr int kMaxBatches = 16;
  constexpr int kErrorsPerBatch = 16;
  std::array<mmsghdr, kErrorsPerBatch> errors{};
  for (int batch = 0; batch < kMaxBatches; ++batch) {
    if (recvmmsg(descriptor, errors.data(), kErrorsPerBatch, MSG_ERRQUEUE, nullptr) < kErrorsPerBatch) return;
  }
}

/// Calls `transfer`, which is a sendmmsg or a recvmmsg. Returns how many datagrams it moved, or 0 if it
/// failed.
template <typename Transfer>
std::size_t retry_past_icmp_errors(int descriptor, const Transfer& transfer) {
  for (int attempt = 0; attempt < kMaxAttempts; ++attempt) {
    if (const int moved = transfer(); moved >= 0) return moved;
    if (!may_come_from_icmp(errno)) break;
    discard_queued_errors(descriptor);
  }
  return 0;
}

}  // namespace

/// The buffers and headers of recvmmsg and sendmmsg, which point to each other and so are set up once.
struct DatagramSlots {
  struct Slot {
    iovec vector{};
    sockaddr_in6 name{};
    alignas(cmsghdr) std::array<std::uint8_t, CMSG_SPACE(sizeof(in6_pktinfo))> control{};
    std::array<std::uint8_t, netcode::kMaxDatagramBytes> bytes{};
  };

  DatagramSlots() {
    for (std::size_t i = 0; i < kDatagramsPerBatch; ++i) {
      slots[i].vector = {slots[i].bytes.data(), slots[i].bytes.size()};
      msghdr& header = messages[i].msg_hdr;
      header.msg_name = &slots[i].name;
      header.msg_iov = &slots[i].vector;
      header.msg_iovlen = 1;
      header.msg_control = slots[i].control.data();
      make_ready_to_receive(i);
    }
  }

  void make_ready_to_receive(std::size_t i) {
    messages[i].msg_hdr.msg_namelen = sizeof(Slot::name);
    messages[i].msg_hdr.msg_controllen = sizeof(Slot::control);
  }

  Peer sender(std::size_t i) {
    Peer peer{Address::from_sockaddr(name(i)).value_or(Address{})};
    cmsghdr* const control = CMSG_FIRSTHDR(&messages[i].msg_hdr);
    if (!control) return peer;
    if (control->cmsg_level == IPPROTO_IP && control->cmsg_type == IP_PKTINFO) {
      in_pktinfo info{};
      std::memcpy(&info, CMSG_DATA(control), sizeof info);
      peer.route.source = {std::bit_cast<Address::V4>(info.ipi_spec_dst), 0};
    } else if (control->cmsg_level == IPPROTO_IPV6 && control->cmsg_type == IPV6_PKTINFO) {
      in6_pktinfo info{};
      std::memcpy(&info, CMSG_DATA(control), sizeof info);
      peer.route.source = {std::bit_cast<Address::V6>(info.ipi6_addr), 0};
      // Only a link-local address needs its interface. For others, naming one would overrule the routing
      // table.
      if (IN6_IS_ADDR_LINKLOCAL(&info.ipi6_addr) || slots[i].name.sin6_scope_id != 0) {
        peer.route.interface = info.ipi6_ifindex;
      }
    }
    return peer;
  }

  void address_to(std::size_t i, const Peer& peer, bool v6_socket) {
    msghdr& header = messages[i].msg_hdr;
    header.msg_namelen = peer.address.to_sockaddr(name(i), v6_socket);
    const Route& route = peer.route;
    if (route == Route{}) {
      header.msg_controllen = 0;
    } else if (v6_socket) {
      set_control(header, IPPROTO_IPV6, IPV6_PKTINFO,
                  in6_pktinfo{std::bit_cast<in6_addr>(route.source.v6()), route.interface});
    } else {
      set_control(header, IPPROTO_IP, IP_PKTINFO,
                  in_pktinfo{.ipi_spec_dst = std::bit_cast<in_addr>(route.source.v4())});
    }
  }

  template <typename Info>
  static void set_control(msghdr& header, int level, int type, const Info& info) {
    header.msg_controllen = CMSG_SPACE(sizeof info);
    auto* const control = static_cast<cmsghdr*>(header.msg_control);
    control->cmsg_level = level;
    control->cmsg_type = type;
    control->cmsg_len = CMSG_LEN(sizeof info);
    std::memcpy(CMSG_DATA(control), &info, sizeof info);
  }

  sockaddr* name(std::size_t i) { return reinterpret_cast<sockaddr*>(&slots[i].name); }

  std::array<mmsghdr, kDatagramsPerBatch> messages{};
  std::array<Slot, kDatagramsPerBatch> slots{};
};

UdpSocket::UdpSocket(const Address& address, int buffer_bytes) : socket_{Transport::kUdp, address} {
  // The kernel silently caps both sizes, at net.core.rmem_max and wmem_max.
  set_socket_option(descriptor(), SOL_SOCKET, SO_RCVBUF, buffer_bytes);
  set_socket_option(descriptor(), SOL_SOCKET, SO_SNDBUF, buffer_bytes);
  // An IPv6 socket needs both options, since its IPv4 peers go by the first.
  set_socket_option(descriptor(), IPPROTO_IP, IP_RECVERR, 1);
  if (!address.is_v4()) set_socket_option(descriptor(), IPPROTO_IPV6, IPV6_RECVERR, 1);
}

int UdpSocket::receive_buffer_bytes() const {
  int bytes = 0;
  socklen_t size = sizeof bytes;
  getsockopt(descriptor(), SOL_SOCKET, SO_RCVBUF, &bytes, &size);
  return bytes / 2;  // Linux doubles the figure, for its own bookkeeping.
}

UdpCounts UdpSocket::counts() const {
  std::array<std::uint32_t, SK_MEMINFO_VARS> memory{};
  socklen_t size = sizeof memory;
  getsockopt(descriptor(), SOL_SOCKET, SO_MEMINFO, memory.data(), &size);
  return {.received = received_,
          .received_bytes = received_bytes_,
          .oversized = oversized_,
          .overflowed = memory[SK_MEMINFO_DROPS],
          .sent = sent_,
          .sent_bytes = sent_bytes_,
          .send_errors = send_errors_};
}

ReceiveBatch::ReceiveBatch(UdpSocket& socket) : socket_{socket}, slots_{std::make_unique<DatagramSlots>()} {}
ReceiveBatch::~ReceiveBatch() = default;

std::span<Datagram> ReceiveBatch::receive() {
  const int descriptor = socket_.descriptor();
  read_count_ = retry_past_icmp_errors(descriptor, [&] {
    return recvmmsg(descriptor, slots_->messages.data(), kDatagramsPerBatch, 0, nullptr);
  });
  if (read_count_ == 0) return {};
  std::size_t kept = 0;
  std::uint64_t bytes = 0;
  for (std::size_t i = 0; i < read_count_; ++i) {
    const mmsghdr& message = slots_->messages[i];
    if ((message.msg_hdr.msg_flags & MSG_TRUNC) == 0) {
      datagrams_[kept++] = {std::span{slots_->slots[i].bytes}.first(message.msg_len), slots_->sender(i)};
      bytes += message.msg_len;
    }
    slots_->make_ready_to_receive(i);
  }
  socket_.received_ += kept;
  socket_.received_bytes_ += bytes;
  if (kept < read_count_) socket_.oversized_ += read_count_ - kept;
  return std::span{datagrams_}.first(kept);
}

SendBatch::SendBatch(UdpSocket& socket) : socket_{socket}, slots_{std::make_unique<DatagramSlots>()} {}
SendBatch::~SendBatch() { flush(); }

netcode::DatagramBuffer SendBatch::buffer() { return slots_->slots[queued_].bytes; }

void SendBatch::commit(std::size_t size, const Peer& to) {
  if (size == 0) return;
  if (size > netcode::kMaxDatagramBytes) {
    ++socket_.send_errors_;
    return;
  }
  slots_->slots[queued_].vector.iov_len = size;
  slots_->address_to(queued_, to, !socket_.address().is_v4());
  if (++queued_ == kDatagramsPerBatch) flush();
}

void SendBatch::send(ByteView datagram, const Peer& to) {
  if (datagram.size() <= buffer().size()) std::ranges::copy(datagram, buffer().begin());
  commit(datagram.size(), to);
}

void SendBatch::flush() {
  std::span<mmsghdr> rest = std::span{slots_->messages}.first(std::exchange(queued_, 0));
  const int descriptor = socket_.descriptor();
  while (!rest.empty()) {
    const std::size_t sent = retry_past_icmp_errors(
        descriptor, [&] { return sendmmsg(descriptor, rest.data(), static_cast<unsigned>(rest.size()), 0); });
    if (sent == 0) {
      ++socket_.send_errors_;
      rest = rest.subspan(1);
      continue;
    }
    std::uint64_t bytes = 0;
    for (const mmsghdr& message : rest.first(sent)) bytes += message.msg_len;
    socket_.sent_ += sent;
    socket_.sent_bytes_ += bytes;
    rest = rest.subspan(sent);
    // sendmmsg stops at a datagram that fails, and forgets the error. That may have been an ICMP error.
    if (!rest.empty()) discard_queued_errors(descriptor);
  }
}

}  // namespace kerf::net
