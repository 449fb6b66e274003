// The server's and the client's UDP sockets, against each other on loopback.
#include <set>
#include <thread>

#include <gtest/gtest.h>
#include <poll.h>

#include "client_sim/client/client_socket.hpp"
#include "server/net/udp_socket.hpp"

namespace kerf::net {
namespace {

void await(int descriptor) {
  pollfd watch{descriptor, POLLIN, 0};
  if (poll(&watch, 1, 20'000) != 1) throw std::runtime_error("no datagram came");
}

Bytes next_at(ClientSocket& client) {
  std::array<std::uint8_t, netcode::kMaxDatagramBytes> buffer{};
  while (true) {
    await(client.descriptor());
    if (const auto bytes = client.receive(buffer)) return {bytes->begin(), bytes->end()};
  }
}

std::size_t skip_waiting(UdpSocket& server) {
  return ReceiveBatch{server}.read([](const Datagram&) {});
}

std::vector<std::pair<Bytes, Peer>> next_at(UdpSocket& server, std::size_t count) {
  ReceiveBatch batch{server};
  std::vector<std::pair<Bytes, Peer>> all;
  while (all.size() < count) {
    await(server.descriptor());
    batch.read(
        [&](const Datagram& one) { all.emplace_back(Bytes{one.bytes.begin(), one.bytes.end()}, one.from); });
  }
  return all;
}

// A connected client takes datagrams only from the address that it dialled, and 127.0.0.2 is not the one
// that the system would choose to answer from.
void expect_echo(const char* bound, const char* dialled) {
  SCOPED_TRACE(std::string{bound} + " dialled as " + dialled);
  UdpSocket server{*Address::parse_ip(bound)};
  ClientSocket client{*Address::parse_ip(dialled, server.address().port())};
  ASSERT_TRUE(client.send(Bytes{1, 2}));
  const auto [bytes, peer] = next_at(server, 1).front();
  EXPECT_EQ(peer.address, client.local_address());
  SendBatch{server}.send(bytes, peer);
  EXPECT_EQ(next_at(client), (Bytes{1, 2}));
}

TEST(UdpSocket, AnswersFromTheIpv4AddressThatWasDialled) {
  expect_echo("127.0.0.1", "127.0.0.1");
  expect_echo("0.0.0.0", "127.0.0.2");
}

TEST(UdpSocket, TakesBothFamiliesOnTheIpv6Wildcard) {
  try {
    const UdpSocket probe{*Address::parse_ip("::1")};
  } catch (const ListenError& error) {
    GTEST_SKIP() << error.what();
  }
  expect_echo("::1", "::1");
  expect_echo("::", "::1");
  expect_echo("::", "127.0.0.2");
}

TEST(UdpSocket, SaysThatItsPortIsInUse) {
  const UdpSocket first{Address::loopback()};
  try {
    const UdpSocket second{first.address()};
    FAIL() << "bound twice";
  } catch (const ListenError& error) {
    EXPECT_TRUE(error.port_in_use());
    EXPECT_EQ(error.what(), "cannot listen on UDP " + first.address().to_string() + ": the port is in use");
  }
}

TEST(UdpSocket, ReceivesInBatchesWithoutBlocking) {
  UdpSocket server{Address::loopback()};
  ReceiveBatch batch{server};
  EXPECT_EQ(skip_waiting(server), 0U);
  ClientSocket client{server.address()};
  for (std::uint8_t i = 0; i < 100; ++i) client.send(Bytes{i});
  std::multiset<std::uint8_t> seen;
  while (seen.size() < 100) {
    await(server.descriptor());
    batch.read([&](const Datagram& datagram) { seen.insert(datagram.bytes[0]); });
  }
  EXPECT_EQ(batch.longest_pause(), std::nullopt);
  for (std::uint8_t i = 0; i < 100; ++i) EXPECT_EQ(seen.count(i), 1U);
}

TEST(UdpSocket, IsReadAgainSoonWhenBusyAndAtOnceInAFlood) {
  constexpr std::size_t kMost = ReceiveBatch::kBatchesPerRead * kDatagramsPerBatch;
  for (const auto& [total, pause] :
       {std::pair{std::size_t{300}, ReceiveBatch::kBusyPause}, {2 * kMost, Duration{}}}) {
    UdpSocket server{Address::loopback()};
    ClientSocket client{server.address()};
    std::size_t sent = 0;
    // Each that is read is replaced, so that even a small receive buffer never runs dry.
    const auto send = [&, most = total] {
      if (sent++ < most) client.send(Bytes{1});
    };
    while (sent < 2 * kDatagramsPerBatch) send();
    await(server.descriptor());
    ReceiveBatch batch{server};
    EXPECT_EQ(batch.read([&](const Datagram&) { send(); }), std::min(total, kMost));
    EXPECT_EQ(batch.longest_pause(), pause);
  }
}

TEST(UdpSocket, DropsAndCountsAnOversizedDatagram) {
  UdpSocket server{Address::loopback()};
  ClientSocket client{server.address()};
  client.send(Bytes(netcode::kMaxDatagramBytes + 1));
  client.send(Bytes(netcode::kMaxDatagramBytes));
  EXPECT_EQ(next_at(server, 1).front().first.size(), netcode::kMaxDatagramBytes);
  const UdpCounts counts = server.counts();
  EXPECT_EQ(counts.oversized, 1U);
  EXPECT_EQ(counts.received, 1U);
  EXPECT_EQ(counts.received_bytes, netcode::kMaxDatagramBytes);
}

TEST(UdpSocket, CountsWhatOverflowsItsBuffer) {
  const UdpSocket server{Address::loopback(), 4096};
  EXPECT_EQ(server.receive_buffer_bytes(), 4096);
  ClientSocket client{server.address()};
  for (int i = 0; i < 10'000 && server.counts().overflowed == 0; ++i) client.send(Bytes(1000));
  EXPECT_GT(server.counts().overflowed, 0U);
}

TEST(SendBatch, ABadPeerLosesOnlyItsOwnDatagram) {
  UdpSocket server{Address::loopback()};
  ClientSocket client{server.address()};
  const Peer good{client.local_address()};
  const Peer bad{Address::loopback(0)};
  SendBatch batch{server};
  std::uint8_t number = 0;
  for (const Peer& peer : {bad, good, bad, bad, good, bad}) {
    batch.buffer()[0] = number++;
    batch.commit(1, peer);
  }
  batch.commit(0, good);
  batch.send(Bytes(netcode::kMaxDatagramBytes + 1), good);
  batch.flush();
  EXPECT_EQ(next_at(client), Bytes{1});
  EXPECT_EQ(next_at(client), Bytes{4});
  EXPECT_EQ(server.counts().sent, 2U);
  EXPECT_EQ(server.counts().send_errors, 5U);
}

// A server that sends to one live peer, and to a port where nobody listens. On loopback, the ICMP error for a
// datagram has arrived by the time that its send returns.
class IcmpErrors : public testing::TestWithParam<std::pair<const char*, const char*>> {
 protected:
  void SetUp() override {
    try {
      server.emplace(*Address::parse_ip(GetParam().first), kSmallBufferBytes);
      const Address dialled = *Address::parse_ip(GetParam().second, server->address().port());
      client.emplace(dialled);
      // A connected socket keeps its port from other tests, and refuses datagrams from anyone but its peer.
      closed_port.emplace(client->local_address());
    } catch (const ListenError& error) {
      GTEST_SKIP() << error.what();
    }
    live = {client->local_address()};
    gone = {closed_port->local_address()};
  }

  [[nodiscard]] bool server_is_ready_for_poll() const {
    pollfd watch{server->descriptor(), POLLIN, 0};
    return poll(&watch, 1, 0) != 0;
  }

  static constexpr int kSmallBufferBytes = 16 * 1024;  // A few dozen queued errors would fill it.
  std::optional<UdpSocket> server;
  std::optional<ClientSocket> client;
  std::optional<ClientSocket> closed_port;
  Peer live;
  Peer gone;
};

std::string family_name(const testing::TestParamInfo<IcmpErrors::ParamType>& test) {
  return std::array{"V4", "V6", "DualStack"}.at(test.index);
}

INSTANTIATE_TEST_SUITE_P(Families, IcmpErrors,
                         testing::Values(std::pair{"127.0.0.1", "127.0.0.1"}, std::pair{"::1", "::1"},
                                         std::pair{"::", "127.0.0.1"}),
                         family_name);

TEST_P(IcmpErrors, FailNoSendToAnotherPeer) {
  SendBatch batch{*server};
  for (const bool in_one_batch : {true, false}) {
    batch.send(Bytes{0}, gone);
    if (!in_one_batch) batch.flush();
    batch.send(Bytes{1}, live);
    batch.flush();
    ASSERT_EQ(server->counts().send_errors, 0U);
    EXPECT_EQ(next_at(*client), Bytes{1});
    EXPECT_FALSE(server_is_ready_for_poll());
  }
  EXPECT_EQ(server->counts().sent, 4U);
}

TEST_P(IcmpErrors, WakeAReaderOnlyOnce) {
  SendBatch{*server}.send(Bytes{0}, gone);
  await(server->descriptor());
  EXPECT_EQ(skip_waiting(*server), 0U);
  EXPECT_FALSE(server_is_ready_for_poll());
}

TEST_P(IcmpErrors, NeitherFillTheReceiveBufferNorHideADatagram) {
  SendBatch batch{*server};
  for (int i = 0; i < 1000; ++i) batch.send(Bytes(1000), gone);
  batch.flush();
  client->send(Bytes(1000));
  pollfd watch{server->descriptor(), POLLIN, 0};
  ASSERT_TRUE(poll(&watch, 1, 20'000) == 1 && (watch.revents & POLLIN) != 0);
  EXPECT_EQ(skip_waiting(*server), 1U);
  EXPECT_EQ(server->counts().sent, 1000U);
}

TEST(SendBatch, SeveralThreadsShareOneSocket) {
  static constexpr std::uint8_t kEach = kDatagramsPerBatch + 6;
  UdpSocket server{Address::loopback()};
  std::vector<std::jthread> workers;
  workers.reserve(4);
  for (std::uint8_t worker = 0; worker < 4; ++worker) {
    workers.emplace_back([&server, worker] {
      ClientSocket client{server.address()};
      SendBatch batch{server};
      for (std::uint8_t i = 0; i < kEach; ++i) batch.send(Bytes{worker, i}, {client.local_address()});
      batch.flush();
      std::set<Bytes> seen;
      for (int i = 0; i < kEach; ++i) EXPECT_EQ(seen.insert(next_at(client)).first->front(), worker);
      EXPECT_EQ(seen.size(), kEach);
    });
  }
  workers.clear();
  EXPECT_EQ(server.counts().sent, 4U * kEach);
  EXPECT_EQ(server.counts().sent_bytes, 8U * kEach);
}

TEST(ClientSocket, OutlastsARefusalAndReachesAServerThatComesBack) {
  std::optional<UdpSocket> server{std::in_place, Address::loopback()};
  const Address address = server->address();
  ClientSocket client{address};
  server.reset();
  std::array<std::uint8_t, 8> buffer{};
  EXPECT_TRUE(client.send(Bytes{1}));
  await(client.descriptor());
  EXPECT_FALSE(client.receive(buffer));
  EXPECT_EQ(client.refusals(), 1U);

  EXPECT_TRUE(client.send(Bytes{2}));
  await(client.descriptor());
  server.emplace(address);
  EXPECT_TRUE(client.send(Bytes{3}));
  EXPECT_EQ(next_at(*server, 1).front().first, Bytes{3});
}

TEST(ClientSocket, SkipsADatagramThatDoesNotFitAndSurvivesAMove) {
  UdpSocket server{Address::loopback()};
  ClientSocket client{server.address()};
  client = ClientSocket{server.address()};
  SendBatch batch{server};
  for (const std::size_t size : {9U, 8U}) batch.send(Bytes(size), {client.local_address()});
  batch.flush();
  std::array<std::uint8_t, 8> buffer{};
  std::optional<ByteView> received;
  for (; !received; received = client.receive(buffer)) await(client.descriptor());
  EXPECT_EQ(received->size(), 8U);
  EXPECT_FALSE(client.receive(buffer));
}

}  // namespace
}  // namespace kerf::net
