// floor_bench SENT_BYTES RECEIVED_BYTES CLIENTS: the least that a datagram of each size can cost the server.
// Prints the CPU seconds for one seal and send, and for one receive and open, in full batches on loopback.
#include <deque>
#include <iostream>

#include <sys/socket.h>

#include "protocol/netcode/connection.hpp"
#include "protocol/netcode/random.hpp"
#include "server/base/cpu_time.hpp"
#include "server/net/udp_socket.hpp"

namespace kerf {
namespace {

constexpr int kRounds = 300;
constexpr std::size_t kNetcodeBytes = 19;

double thread_seconds() { return std::chrono::duration<double>{thread_cpu_time()}.count(); }

// With the same key both ways, one Connection opens what another sealed.
netcode::Connection loop_connection() { return {{.timeout = {-1}}, {}, Instant{}}; }

double cost_of_sending(std::size_t bytes, std::size_t clients) {
  net::UdpSocket server{Address::loopback()};
  net::SendBatch out{server};
  std::deque<net::UdpSocket> sockets;
  while (sockets.size() < clients) sockets.emplace_back(Address::loopback());
  netcode::Connection connection = loop_connection();
  const Bytes payload(bytes - kNetcodeBytes);
  double seconds = 0;
  for (int round = 0; round < kRounds; ++round) {
    const double start = thread_seconds();
    for (const net::UdpSocket& socket : sockets)
      out.commit(connection.seal_payload(payload, out.buffer(), {}), {socket.address()});
    out.flush();
    seconds += thread_seconds() - start;
    std::array<std::uint8_t, 1> first_byte{};
    for (const net::UdpSocket& socket : sockets)
      recv(socket.descriptor(), first_byte.data(), first_byte.size(), 0);
  }
  return seconds / static_cast<double>(server.counts().sent);
}

double cost_of_receiving(std::size_t bytes) {
  net::UdpSocket server{Address::loopback()};
  net::UdpSocket client{Address::loopback()};
  net::ReceiveBatch in{server};
  net::SendBatch out{client};
  netcode::Connection sender = loop_connection();
  netcode::Connection receiver = loop_connection();
  const Bytes payload(bytes - kNetcodeBytes);
  double seconds = 0;
  double opened = 0;
  for (int round = 0; round < 4 * kRounds; ++round) {
    for (std::size_t i = 0; i < net::kDatagramsPerBatch; ++i)
      out.commit(sender.seal_payload(payload, out.buffer(), {}), {server.address()});
    out.flush();
    const double start = thread_seconds();
    for (const net::Datagram& datagram : in.receive())
      opened += receiver.open(datagram.bytes, {}).payload.empty() ? 0 : 1;
    seconds += thread_seconds() - start;
  }
  return seconds / opened;
}

}  // namespace
}  // namespace kerf

int main(int argc, char** argv) {
  if (argc != 4) {
    std::cerr << "usage: floor_bench SENT_BYTES RECEIVED_BYTES CLIENTS\n";
    return 2;
  }
  kerf::netcode::start_crypto();
  std::cout << kerf::cost_of_sending(std::stoul(argv[1]), std::stoul(argv[3])) << ' '
            << kerf::cost_of_receiving(std::stoul(argv[2])) << '\n';
}
