// Gate, Connection and Client joined in memory, with time moved by hand.
#include <map>
#include <random>
#include <set>

#include <gtest/gtest.h>

#include "protocol/netcode/client.hpp"
#include "protocol/netcode/gate.hpp"

namespace kerf::netcode {
namespace {

using namespace std::chrono_literals;
using Kind = Received::Kind;

const Address kServer = Address::loopback(4000);
const Address kOtherServer = Address::loopback(4001);
const Address kHome = Address::loopback(5000);
const Address kElsewhere = Address::loopback(5001);
const Bytes kHello{1, 2, 3};

Bytes kept(ByteView view) { return {view.begin(), view.end()}; }
PacketHeader header_of(ByteView datagram, PacketType type) {
  return std::get<SealedPacket>(SealedPacket::parse(datagram, {type})).header;
}

class Netcode : public testing::Test {
 protected:
  Gate make_gate(const GateConfig& config) {
    Gate made{config, now, 1'800'000'000, random};
    made.set_public_addresses({kServer});
    return made;
  }

  Bytes mint() { return gate.mint(UserData{42}, now).to_bytes(); }
  Client dial(const Bytes& token) { return {token, now, random}; }
  Bytes written(std::size_t size) { return kept(ByteView{out}.first(size)); }
  Bytes next(Client& client) { return written(client.poll(out, now)); }
  Verdict step(Client& client, const Address& from = kHome) { return gate.receive(next(client), from, now); }

  Client challenged(const Bytes& token, const Address& from = kHome) {
    Client client = dial(token);
    client.receive(step(client, from).answer, kServer, now);
    return client;
  }

  struct Link {
    Client client;
    Admission admission;
    Connection server;
  };
  Link admitted(const Bytes& token) {
    Client client = challenged(token);
    const Admission admission = step(client).admission.value();
    return {std::move(client), admission, {admission, {3, 8}, now}};
  }
  Link connected() {
    Link link = admitted(mint());
    link.client.receive(written(link.server.seal_keep_alive(out, now)), kServer, now);
    return link;
  }
  Bytes sealed(const PacketHeader& header, ByteView body, const Key& key) {
    return written(seal_packet(header, body, kKerfProtocolId, key, out));
  }
  Received open(Link& link, Bytes datagram) {
    opened = std::move(datagram);
    return link.server.open(opened, now);
  }

  Instant now = Instant{} + 1000s;
  RandomSource random = seeded_random(1);
  Gate gate = make_gate({});  // Tokens last 30 s, and the timeout is 10 s.
  std::array<std::uint8_t, kMaxDatagramBytes> out{};
  Bytes opened;
};

TEST_F(Netcode, AFreshTokenConnectsAndCarriesPayloadsBothWays) {
  Link link = connected();
  ASSERT_TRUE(link.client.connected());
  EXPECT_EQ(link.client.slot(), (ClientSlot{3, 8}));
  EXPECT_EQ(link.admission.address, kHome);
  EXPECT_EQ(link.admission.user_data, UserData{42});
  EXPECT_EQ(gate.handshakes(), 0U);
  for (const std::size_t size : {std::size_t{1}, kMaxPayloadBytes}) {
    Bytes payload(size);
    random(payload);
    EXPECT_EQ(kept(open(link, written(link.client.seal_payload(payload, out, now))).payload), payload);
    std::array<std::uint8_t, kMaxPayloadBytes> aligned{};
    const ByteView moved =
        link.server.open(written(link.client.seal_payload(payload, out, now)), aligned, now).payload;
    EXPECT_EQ(moved.data(), aligned.data());
    EXPECT_EQ(kept(moved), payload);
    EXPECT_EQ(
        kept(link.client.receive(written(link.server.seal_payload(payload, out, now)), kServer, now).payload),
        payload);
  }
  EXPECT_THROW(link.server.seal_payload({}, out, now), std::length_error);
  EXPECT_THROW(link.server.seal_payload(Bytes(kMaxPayloadBytes + 1), out, now), std::length_error);
  EXPECT_THROW(link.server.seal_payload(kHello, std::span{out}.first(20), now), std::length_error);
}

TEST_F(Netcode, TheGateAnswersNoBadRequest) {
  Client client = dial(mint());
  const Bytes request = next(client);
  const auto altered = [&](std::size_t offset) {
    Bytes bytes = request;
    bytes[offset] ^= 1;
    return bytes;
  };
  Bytes longer = request;
  longer.push_back(0);
  const std::vector<std::pair<Bytes, Drop>> cases{{{}, Drop::kMalformed},
                                                  {longer, Drop::kMalformed},
                                                  {kept(ByteView{request}.first(1085)), Drop::kMalformed},
                                                  {altered(0), Drop::kUnknownSender},
                                                  {altered(12), Drop::kWrongProtocol},
                                                  {altered(14), Drop::kWrongProtocol},
                                                  {altered(22), Drop::kTokenInvalid},
                                                  {altered(30), Drop::kTokenInvalid},
                                                  {altered(1077), Drop::kTokenInvalid}};
  for (const auto& [datagram, drop] : cases) {
    const Verdict verdict = gate.receive(datagram, kHome, now);
    EXPECT_EQ(verdict.drop, drop);
    EXPECT_TRUE(verdict.answer.empty());
  }
  EXPECT_EQ(gate.history_size() + gate.handshakes(), 0U);
  EXPECT_EQ(gate.receive(request, kHome, now).answer.size(), 341U);
}

TEST_F(Netcode, ATokenWorksUntilItExpires) {
  Client early = dial(mint());
  Client late = dial(mint());
  EXPECT_EQ(gate.receive(next(early), kHome, now + 30s - 1ns).drop, std::nullopt);
  EXPECT_EQ(gate.receive(next(late), kElsewhere, now + 30s).drop, Drop::kTokenExpired);
}

TEST_F(Netcode, NoTokenOutlivesARestart) {
  Client client = dial(mint());
  gate = make_gate({});
  EXPECT_EQ(step(client).drop, Drop::kTokenInvalid);
}

TEST_F(Netcode, ATokenMustNameAPresentPublicAddress) {
  Client client = dial(mint());
  const Bytes request = next(client);
  gate.set_public_addresses({kOtherServer});
  EXPECT_EQ(gate.receive(request, kHome, now).drop, Drop::kTokenForElsewhere);
  EXPECT_THROW((void)gate.mint({}, now, std::array{kServer}), std::invalid_argument);
  gate.set_public_addresses({kOtherServer, kServer});
  EXPECT_EQ(gate.receive(request, kHome, now).drop, std::nullopt);
  EXPECT_EQ(gate.mint({}, now, std::array{kServer}).terms.servers, std::vector{kServer});
}

TEST_F(Netcode, APendingTokenPassesOnlyFromItsAddressWithItsSaltWithinItsTimeout) {
  const Bytes token = mint();
  Client client = dial(token);
  Client other_salt = dial(token);
  const Bytes request = next(client);
  EXPECT_EQ(gate.receive(request, kHome, now).drop, std::nullopt);
  EXPECT_EQ(gate.receive(request, kElsewhere, now).drop, Drop::kTokenUsed);
  EXPECT_EQ(step(other_salt).drop, Drop::kTokenUsed);
  EXPECT_EQ(gate.receive(request, kHome, now + 10s - 1ns).drop, std::nullopt);
  EXPECT_EQ(gate.receive(request, kHome, now + 10s).drop, Drop::kTokenUsed);
}

TEST_F(Netcode, ARepeatedRequestKeepsItsNonceSoEitherChallengeWorks) {
  Client client = dial(mint());
  const Bytes request = next(client);
  const Bytes first = kept(gate.receive(request, kHome, now).answer);
  const Bytes second = kept(gate.receive(request, kHome, now).answer);
  EXPECT_EQ(header_of(first, PacketType::kChallenge).sequence, std::uint64_t{1} << 63U);
  EXPECT_EQ(header_of(second, PacketType::kChallenge).sequence, (std::uint64_t{1} << 63U) + 1);
  client.receive(first, kServer, now);
  EXPECT_EQ(client.receive(second, kServer, now).drop, Drop::kUnexpectedType);
  EXPECT_TRUE(step(client).admission);
}

TEST_F(Netcode, ANewTokenFromTheSameAddressReplacesItsHandshake) {
  Client old = challenged(mint());
  Client fresh = challenged(mint());
  EXPECT_EQ(gate.handshakes(), 1U);
  EXPECT_EQ(step(old).drop, Drop::kForged);
  EXPECT_TRUE(step(fresh).admission);
}

TEST_F(Netcode, AHandshakeExpiresOneTimeoutAfterItsLatestRequest) {
  Client client = dial(mint());
  const Bytes request = next(client);
  client.receive(gate.receive(request, kHome, now).answer, kServer, now);
  EXPECT_FALSE(gate.receive(request, kHome, now + 5s).answer.empty());
  gate.expire(now + 15s - 1ns);
  EXPECT_EQ(gate.handshakes(), 1U);
  EXPECT_EQ(gate.receive(next(client), kHome, now + 15s).drop, Drop::kUnknownSender);
}

TEST_F(Netcode, ASpentTokenNeverPassesAgain) {
  const Bytes token = mint();
  Client client = dial(token);
  const Bytes request = next(client);
  client.receive(gate.receive(request, kHome, now).answer, kServer, now);
  const Bytes response = next(client);
  const ClientId id = gate.receive(response, kHome, now).admission.value().client_id;
  EXPECT_EQ(gate.receive(request, kElsewhere, now).drop, Drop::kAlreadyConnected);
  gate.release(id);
  EXPECT_EQ(gate.connections(), 0U);
  EXPECT_EQ(gate.receive(request, kHome, now).drop, Drop::kTokenUsed);
  EXPECT_EQ(gate.receive(response, kHome, now).drop, Drop::kUnknownSender);
  EXPECT_EQ(gate.redeem(token, kHome, now).drop, Drop::kTokenUsed);
}

TEST_F(Netcode, LeavingDuringTheHandshakeSpendsTheToken) {
  Client client = dial(mint());
  const Bytes request = next(client);
  client.receive(gate.receive(request, kHome, now).answer, kServer, now);
  client.disconnect();
  EXPECT_EQ(step(client).drop, std::nullopt);
  EXPECT_EQ(gate.handshakes(), 0U);
  EXPECT_EQ(gate.receive(request, kHome, now).drop, Drop::kTokenUsed);
}

TEST_F(Netcode, AResponseMustHoldItsOwnHandshakesChallenge) {
  struct Half {
    Keys keys;
    ChallengeBody challenge{};
  };
  const auto begin = [&](const Address& from) {
    const ConnectToken token = gate.mint({}, now);
    const ByteView answer = gate.receive(written(Request{token.sealed}.write(out)), from, now).answer;
    const auto packet = std::get<SealedPacket>(SealedPacket::parse(answer, {PacketType::kChallenge}));
    Half half{derive_packet_keys(token.terms.keys, {}, packet.header.server_nonce)};
    EXPECT_FALSE(packet.open(kKerfProtocolId, half.keys.server_to_client, nullptr, half.challenge.data()));
    return half;
  };
  const Half mine = begin(kHome);
  const Half theirs = begin(kElsewhere);
  EXPECT_EQ(theirs.challenge[0], mine.challenge[0] + 1);
  const auto respond = [&](std::uint64_t sequence, const ChallengeBody& body) {
    return gate.receive(sealed({PacketType::kResponse, sequence}, body, mine.keys.client_to_server), kHome,
                        now);
  };
  EXPECT_EQ(respond(0, theirs.challenge).drop, Drop::kBadChallenge);
  EXPECT_EQ(respond(1, {}).drop, Drop::kBadChallenge);
  EXPECT_TRUE(respond(2, mine.challenge).admission);
}

TEST_F(Netcode, AFullServerDeniesRequestsAndResponses) {
  gate = make_gate({.max_connections = 1});
  Client responding = challenged(mint(), kElsewhere);
  Client requesting = dial(mint());
  ASSERT_TRUE(gate.redeem(mint(), kHome, now).admission);
  for (const auto& [client, from] : {std::pair{&requesting, kHome}, {&responding, kElsewhere}}) {
    const Verdict verdict = step(*client, from);
    EXPECT_EQ(verdict.drop, Drop::kServerFull);
    client->receive(verdict.answer, kServer, now);
    EXPECT_EQ(client->state(), ClientState::kDenied);
  }
  EXPECT_EQ(gate.handshakes(), 1U);
  EXPECT_EQ(gate.connections(), 1U);
}

TEST_F(Netcode, ADenialUnderAnotherNonceDoesNotEndAHandshake) {
  gate = make_gate({.max_connections = 1});
  Client client = dial(mint());
  const Bytes request = next(client);
  const ClientId other = gate.redeem(mint(), kHome, now).admission.value().client_id;
  const Bytes stale = kept(gate.receive(request, kHome, now).answer);
  gate.release(other);
  client.receive(gate.receive(request, kHome, now).answer, kServer, now);
  EXPECT_EQ(client.receive(stale, kServer, now).kind, Kind::kDropped);
  EXPECT_TRUE(step(client).admission);
}

TEST_F(Netcode, ReleasingAClientFreesItsSlotForTheNext) {
  gate = make_gate({.max_connections = 1});
  const ClientId first = gate.redeem(mint(), kHome, now).admission.value().client_id;
  const Bytes token = mint();
  EXPECT_EQ(gate.redeem(token, kHome, now).drop, Drop::kServerFull);
  gate.release(first);
  EXPECT_TRUE(gate.redeem(token, kHome, now).admission);
}

TEST_F(Netcode, FullTablesRefuseAndEvictNothingUntilEntriesExpire) {
  gate = make_gate({.max_handshakes = 1, .max_history = 2});
  Client first = challenged(mint());
  Client second = dial(mint());
  Client third = dial(mint());
  EXPECT_EQ(step(second, kElsewhere).drop, Drop::kHandshakesFull);
  EXPECT_EQ(step(third, kElsewhere).drop, Drop::kHistoryFull);
  EXPECT_TRUE(step(first).admission);
  now += 30s - 1ns;
  EXPECT_EQ(gate.redeem(mint(), kHome, now).drop, Drop::kHistoryFull);
  now += 1ns;
  EXPECT_TRUE(gate.redeem(mint(), kHome, now).admission);
  EXPECT_EQ(gate.history_size(), 1U);
}

TEST_F(Netcode, ThousandsOfHandshakesGetDistinctIdsAndAllExpire) {
  constexpr std::uint16_t kCount = 3000;  // Past the C library's 2,048 and 1,024.
  std::vector<Client> clients;
  clients.reserve(kCount);
  for (std::uint16_t i = 0; i < kCount; ++i) clients.push_back(challenged(mint(), Address::loopback(i)));
  std::set<ClientId> ids;
  for (std::uint16_t i = 0; i < kCount; i += 2)
    ids.insert(step(clients[i], Address::loopback(i)).admission.value().client_id);
  EXPECT_EQ(ids.size(), kCount / 2U);
  gate.expire(now + 30s);
  EXPECT_EQ(gate.handshakes() + gate.history_size(), 0U);
}

TEST_F(Netcode, ATokenOpensOneConnectionByUdpOrWebSocket) {
  const Bytes token = mint();
  const Admission admission = gate.redeem(token, kHome, now).admission.value();
  EXPECT_EQ(admission.user_data, UserData{42});
  gate.release(admission.client_id);
  EXPECT_EQ(gate.redeem(token, kHome, now).drop, Drop::kTokenUsed);
  Client client = dial(token);
  EXPECT_EQ(step(client).drop, Drop::kTokenUsed);

  const Bytes pending = mint();
  Client on_udp = challenged(pending);
  EXPECT_EQ(gate.redeem(pending, kHome, now).drop, Drop::kTokenUsed);
  EXPECT_TRUE(step(on_udp).admission);
}

TEST_F(Netcode, TheSealedPartAloneRedeemsNothing) {
  const ConnectToken token = gate.mint({}, now);
  for (Key Keys::* key : {&Keys::client_to_server, &Keys::server_to_client}) {
    ConnectToken overheard = token;
    overheard.terms.keys.*key = {};
    EXPECT_EQ(gate.redeem(overheard.to_bytes(), kElsewhere, now).drop, Drop::kTokenInvalid);
  }
  EXPECT_EQ(gate.redeem(kHello, kHome, now).drop, Drop::kMalformed);
  EXPECT_TRUE(gate.redeem(token.to_bytes(), kHome, now).admission);
  EXPECT_EQ(gate.redeem(mint(), kHome, now + 30s).drop, Drop::kTokenExpired);
}

TEST_F(Netcode, SettingsThatCannotWorkAreRefused) {
  EXPECT_THROW(make_gate({.timeout = {0}}), std::invalid_argument);
  EXPECT_THROW(make_gate({.token_lifetime = 0s}), std::invalid_argument);
  EXPECT_NO_THROW((Connection{{}, {255, 256}, now}));
  EXPECT_THROW((Connection{{}, {0, 257}, now}), std::invalid_argument);
  EXPECT_THROW((Connection{{}, {8, 8}, now}), std::invalid_argument);
}

TEST_F(Netcode, AConnectionIsUnconfirmedUntilItsClientIsHeard) {
  Link link = admitted(mint());
  EXPECT_TRUE(link.server.keep_alive_due(now));
  link.server.seal_keep_alive(out, now);  // Lost.
  now += kSendPeriod;
  EXPECT_EQ(open(link, next(link.client)).drop, Drop::kAlreadyConnected);
  EXPECT_FALSE(link.server.confirmed());

  const Bytes keep_alive = written(link.server.seal_keep_alive(out, now));
  const Bytes payload = written(link.server.seal_payload(kHello, out, now));
  EXPECT_EQ(link.client.receive(payload, kServer, now).drop, Drop::kUnexpectedType);
  EXPECT_EQ(link.client.seal_payload(kHello, out, now), 0U);
  link.client.receive(keep_alive, kServer, now);
  EXPECT_EQ(link.client.receive(payload, kServer, now).kind, Kind::kPayload);
  EXPECT_EQ(open(link, next(link.client)).kind, Kind::kKeepAlive);
  EXPECT_TRUE(link.server.confirmed());
}

TEST_F(Netcode, BothEndsSendAKeepAliveAfter100MsWithNothingSent) {
  Link link = connected();
  now += 50ms;
  link.server.seal_payload(kHello, out, now);
  link.client.seal_payload(kHello, out, now);
  EXPECT_EQ(link.server.wake_at(), now + 100ms);
  EXPECT_EQ(link.client.wake_at(), now + 100ms);
  EXPECT_FALSE(link.server.keep_alive_due(now + 100ms - 1ns));
  EXPECT_EQ(link.client.poll(out, now + 100ms - 1ns), 0U);
  now += 100ms;
  EXPECT_TRUE(link.server.keep_alive_due(now));
  EXPECT_EQ(open(link, next(link.client)).kind, Kind::kKeepAlive);
}

TEST_F(Netcode, AForgeryDoesNotUseUpASequenceAndAReplayDoesNotDelayTheTimeout) {
  Link link = connected();
  const Bytes up = written(link.client.seal_payload(kHello, out, now));
  const Bytes down = written(link.server.seal_payload(kHello, out, now));
  Bytes forged = up;
  forged.back() ^= 1;
  now += 1s;
  EXPECT_EQ(open(link, forged).drop, Drop::kForged);
  EXPECT_EQ(open(link, up).kind, Kind::kPayload);
  EXPECT_EQ(link.client.receive(down, kOtherServer, now).drop, Drop::kUnknownSender);
  EXPECT_EQ(link.client.receive(down, kServer, now).kind, Kind::kPayload);

  now += 10s - 1ns;
  EXPECT_EQ(open(link, up).drop, Drop::kReplayed);
  EXPECT_EQ(link.client.receive(down, kServer, now).drop, Drop::kReplayed);
  EXPECT_EQ(open(link, written(link.server.seal_keep_alive(out, now))).drop,
            Drop::kForged);  // Its own, sent back.
  next(link.client);
  EXPECT_FALSE(link.server.timed_out(now) || link.client.ended());
  now += 1ns;
  EXPECT_TRUE(link.server.timed_out(now));
  EXPECT_TRUE(next(link.client).empty());
  EXPECT_EQ(link.client.state(), ClientState::kConnectionTimedOut);
}

TEST_F(Netcode, ANegativeTimeoutNeverEndsAConnection) {
  gate = make_gate({.timeout = {-1}});
  Link link = connected();
  now += 1000h;
  EXPECT_FALSE(link.server.timed_out(now));
  EXPECT_EQ(open(link, next(link.client)).kind, Kind::kKeepAlive);
}

TEST_F(Netcode, AServerTakesNoDenialAndNoBadLength) {
  Link link = connected();
  EXPECT_EQ(open(link, sealed({PacketType::kDenied, 9}, {}, link.admission.keys.client_to_server)).drop,
            Drop::kUnexpectedType);
  const std::vector<std::pair<std::uint8_t, std::size_t>> cases{
      {0x15, 17}, {0x05, 40}, {0x95, 40}, {0x85, 24}, {0x15, 1219}};
  for (const auto& [prefix, size] : cases)
    EXPECT_EQ(open(link, Bytes(size, prefix)).drop, Drop::kMalformed) << size;
}

TEST_F(Netcode, AClientIgnoresAKeepAliveWithABadSlot) {
  Link link = admitted(mint());
  const Key& key = link.admission.keys.server_to_client;
  link.client.receive(sealed({PacketType::kKeepAlive, 0}, Bytes{8, 0, 0, 0, 8, 0, 0, 0}, key), kServer, now);
  link.client.receive(sealed({PacketType::kKeepAlive, 1}, Bytes{0, 0, 0, 0, 1, 1, 0, 0}, key), kServer, now);
  EXPECT_FALSE(link.client.connected());
  link.client.receive(sealed({PacketType::kKeepAlive, 2}, Bytes{255, 0, 0, 0, 0, 1, 0, 0}, key), kServer,
                      now);
  EXPECT_TRUE(link.client.connected());
}

TEST_F(Netcode, EitherEndCanLeave) {
  Link leaving = connected();
  leaving.client.disconnect();
  EXPECT_LE(leaving.client.wake_at(), now);
  for (int i = 0; i < 10; ++i) EXPECT_EQ(open(leaving, next(leaving.client)).kind, Kind::kDisconnect);
  EXPECT_TRUE(next(leaving.client).empty());
  EXPECT_EQ(leaving.client.wake_at(), Instant::max());

  Link kicked = connected();
  EXPECT_EQ(kicked.client.receive(written(kicked.server.seal_disconnect(out)), kServer, now).kind,
            Kind::kDisconnect);
  EXPECT_EQ(kicked.client.state(), ClientState::kDisconnected);
  EXPECT_TRUE(next(kicked.client).empty());

  Client without_keys = dial(mint());
  without_keys.disconnect();
  EXPECT_TRUE(next(without_keys).empty());
}

TEST_F(Netcode, AClientRepeatsItselfTenTimesASecondUntilItsTimeout) {
  Client requesting = dial(mint());
  Client responding = challenged(mint());
  for (const auto& [client, end] : {std::pair{&requesting, ClientState::kRequestTimedOut},
                                    {&responding, ClientState::kResponseTimedOut}}) {
    int sent = 0;
    while (!client->ended()) sent += client->poll(out, client->wake_at()) > 0 ? 1 : 0;
    EXPECT_EQ(sent, 100);
    EXPECT_EQ(client->state(), end);
  }
}

TEST_F(Netcode, AClientTriesEachAddressWithANewSaltUntilItsTokenExpires) {
  gate = make_gate({.max_connections = 1});
  const Bytes token =
      gate.mint({}, now, std::array{kOtherServer, kServer, kOtherServer, kServer, kServer}).to_bytes();
  Client client = dial(token);
  const Bytes first = next(client);
  EXPECT_EQ(client.server(), kOtherServer);
  now += 10s;
  const Bytes second = next(client);
  EXPECT_EQ(client.server(), kServer);
  EXPECT_NE(std::get<Request>(Request::parse(first)).salt, std::get<Request>(Request::parse(second)).salt);
  ASSERT_TRUE(gate.redeem(mint(), kHome, now).admission);
  client.receive(gate.receive(second, kHome, now).answer, kServer, now);
  EXPECT_EQ(client.server(), kOtherServer);
  client.poll(out, now + 20s - 1ns);
  EXPECT_EQ(client.state(), ClientState::kSendingRequest);
  client.poll(out, now + 20s);
  EXPECT_EQ(client.state(), ClientState::kTokenExpired);
}

struct BadLink {
  void send(bool up, const Bytes& datagram, Instant now) {
    for (auto copies = rng() % 3; copies > 0 && !datagram.empty(); --copies) {
      Bytes copy = datagram;
      // Requests are not damaged, since one with another salt would rightly use up the token.
      if (rng() % 5 == 0 && copy[0] != 0) copy[rng() % copy.size()] ^= 0x10;
      in_flight.emplace(now + 1ms * (rng() % 300), std::pair{up, copy});
    }
  }

  std::mt19937 rng;
  std::multimap<Instant, std::pair<bool, Bytes>> in_flight;  // True for those going up.
};

TEST_F(Netcode, OverALinkThatLosesRepeatsReordersAndDamagesNoPayloadArrivesTwice) {
  for (std::uint32_t seed = 1; seed <= 20; ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    BadLink link{std::mt19937{seed}};
    const auto send = [&](bool up, const Bytes& datagram) { link.send(up, datagram, now); };
    auto& in_flight = link.in_flight;
    Client client = dial(mint());
    std::optional<Connection> server;
    std::set<Bytes> arrived;
    const auto take = [&](const Received& received) {
      EXPECT_TRUE(received.kind != Kind::kPayload || arrived.insert(kept(received.payload)).second);
    };
    for (std::uint8_t turn = 0; turn < 250; ++turn, now += 20ms) {
      while (!in_flight.empty() && in_flight.begin()->first <= now) {
        auto [up, datagram] = in_flight.extract(in_flight.begin()).mapped();
        if (!up || server) {
          take(up ? server->open(datagram, now) : client.receive(datagram, kServer, now));
          continue;
        }
        const Verdict verdict = gate.receive(datagram, kHome, now);
        EXPECT_LT(verdict.answer.size(), datagram.size());
        send(false, kept(verdict.answer));
        if (verdict.admission) server.emplace(*verdict.admission, ClientSlot{}, now);
      }
      send(true, next(client));
      send(true, written(client.seal_payload(Bytes{0, turn}, out, now)));
      if (server && !server->confirmed()) send(false, written(server->seal_keep_alive(out, now)));
      if (server) send(false, written(server->seal_payload(Bytes{1, turn}, out, now)));
    }
    EXPECT_TRUE(client.connected());
    EXPECT_GT(arrived.size(), 100U);
  }
}

}  // namespace
}  // namespace kerf::netcode
