// Addresses, tokens and packets, against the standard's known answers.
#include <fstream>

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>
#include <sodium.h>

#include "protocol/netcode/client.hpp"
#include "protocol/netcode/connection.hpp"

namespace kerf::netcode {
namespace {

using nlohmann::json;

Bytes bytes_of(const json& hex) {
  const auto text = hex.get<std::string>();
  Bytes bytes;
  for (std::size_t i = 0; i < text.size(); i += 2) {
    bytes.push_back(static_cast<std::uint8_t>(std::stoi(text.substr(i, 2), nullptr, 16)));
  }
  return bytes;
}

Bytes copy_of(ByteView view) { return {view.begin(), view.end()}; }
std::uint64_t u64_of(const json& text) { return std::stoull(text.get<std::string>(), nullptr, 16); }

template <typename Array>
Array array_of(const json& hex) {
  const Bytes bytes = bytes_of(hex);
  Array array{};
  if (bytes.size() != array.size()) throw std::length_error("a vector has the wrong size");
  std::ranges::copy(bytes, array.begin());
  return array;
}

class Vectors : public testing::Test {
 protected:
  Vectors() {
    start_crypto();
    for (const auto& text : in.at("server_addresses")) {
      secret.terms.servers.push_back(*Address::parse(text.get<std::string>()));
    }
    token = {.created_at = in.at("created_at"),
             .sealed = {protocol_id, in.at("expires_at"),
                        array_of<decltype(SealedToken::nonce)>(in.at("token_nonce"))},
             .terms = secret.terms};
    token.sealed.seal(secret, private_key);
  }

  [[nodiscard]] Bytes datagram_of(PacketType type, const std::string& direction) const {
    for (const auto& packet : all.at("packets")) {
      if (packet.at("type") == raw(type) && packet.at("direction") == direction)
        return bytes_of(packet.at("datagram"));
    }
    throw std::out_of_range("no such vector");
  }

  const json all = json::parse(std::ifstream{KERF_TEST_DATA "/netcode-vectors.json"});
  const json& in = all.at("inputs");
  const std::uint64_t protocol_id = u64_of(in.at("protocol_id"));
  const Key private_key = array_of<Key>(in.at("private_key"));
  const Salt salt = array_of<Salt>(in.at("client_salt"));
  const ServerNonce server_nonce = array_of<ServerNonce>(in.at("server_nonce"));
  const Keys packet_keys{array_of<Key>(all.at("packet_keys").at("client_to_server")),
                         array_of<Key>(all.at("packet_keys").at("server_to_client"))};
  PrivateToken secret{.client_id = ClientId{u64_of(in.at("client_id"))},
                      .terms = {.timeout = {in.at("timeout_seconds")},
                                .keys = {array_of<Key>(in.at("client_to_server_token_key")),
                                         array_of<Key>(in.at("server_to_client_token_key"))}},
                      .user_data = array_of<UserData>(in.at("user_data"))};
  ConnectToken token;
  std::array<std::uint8_t, kMaxDatagramBytes> out{};
};

TEST_F(Vectors, ThePrivateTokenSealsAndOpens) {
  EXPECT_EQ(copy_of(kVersion), bytes_of(in.at("version")));
  EXPECT_EQ(copy_of(token.sealed.bytes), bytes_of(all.at("private_token_sealed")));

  const Bytes data = bytes_of(all.at("private_token_associated_data"));
  Bytes plain(token.sealed.bytes.size() - kTagBytes);
  ASSERT_EQ(crypto_aead_xchacha20poly1305_ietf_decrypt(
                plain.data(), nullptr, nullptr, token.sealed.bytes.data(), token.sealed.bytes.size(),
                data.data(), data.size(), token.sealed.nonce.data(), private_key.data()),
            0);
  EXPECT_EQ(plain, bytes_of(all.at("private_token_plain")));

  const auto opened = token.sealed.open(private_key);
  ASSERT_TRUE(opened);
  EXPECT_EQ(opened->client_id, secret.client_id);
  EXPECT_EQ(opened->terms, secret.terms);
  EXPECT_EQ(opened->user_data, secret.user_data);
}

TEST_F(Vectors, TheConnectTokenIsWrittenAndRead) {
  const Bytes expected = bytes_of(all.at("connect_token"));
  EXPECT_EQ(token.to_bytes(), expected);
  const auto parsed = ConnectToken::parse(expected);
  ASSERT_TRUE(parsed);
  EXPECT_EQ(parsed->terms, secret.terms);
  EXPECT_EQ(parsed->to_bytes(), expected);
}

TEST_F(Vectors, AConnectTokenWithABadSizeVersionDateCountOrKindIsInvalid) {
  const std::vector<std::pair<std::size_t, std::uint8_t>> edits{
      {11, '2'}, {28, 1}, {1089, 0}, {1089, 33}, {1093, 3}};
  for (const auto& [offset, value] : edits) {
    Bytes bytes = token.to_bytes();
    bytes[offset] = value;
    EXPECT_EQ((Client{bytes, Instant{}}.state()), ClientState::kInvalidToken) << offset;
  }
  EXPECT_FALSE(ConnectToken::parse(ByteView{token.to_bytes()}.first(kConnectTokenBytes - 1)));
  EXPECT_FALSE(ConnectToken::parse({}));
}

TEST_F(Vectors, ATokenHoldsUpTo32Addresses) {
  token.terms.servers.assign(kMaxTokenAddresses, secret.terms.servers[1]);
  EXPECT_EQ(ConnectToken::parse(token.to_bytes())->terms, token.terms);
  token.terms.servers.emplace_back();
  EXPECT_THROW((void)token.to_bytes(), std::invalid_argument);
}

TEST_F(Vectors, TheChallengeTokenSealsAndOpens) {
  const auto key = array_of<Key>(in.at("challenge_key"));
  const std::uint64_t sequence = u64_of(in.at("challenge_sequence"));
  const auto sealed = ChallengeToken{secret.client_id, secret.user_data}.seal(sequence, key);
  EXPECT_EQ(copy_of(sealed), bytes_of(all.at("challenge_token_sealed")));
  EXPECT_EQ(ChallengeToken::open(sealed, sequence, key)->user_data, secret.user_data);
  EXPECT_FALSE(ChallengeToken::open(sealed, sequence + 1, key));
}

TEST_F(Vectors, PacketKeysComeFromSaltAndNonce) {
  EXPECT_EQ(derive_packet_keys(secret.terms.keys, salt, server_nonce), packet_keys);
}

TEST_F(Vectors, EveryPacketSealsAndOpens) {
  ASSERT_EQ(all.at("packets").size(), 15U);
  for (const auto& packet : all.at("packets")) {
    SCOPED_TRACE(packet.at("name").get<std::string>());
    const PacketHeader header{PacketType{packet.at("type").get<std::uint8_t>()},
                              u64_of(packet.at("sequence")), server_nonce};
    const Key& key = packet.at("direction") == "client_to_server" ? packet_keys.client_to_server
                                                                  : packet_keys.server_to_client;
    const Bytes body = bytes_of(packet.at("body"));
    const Bytes datagram = bytes_of(packet.at("datagram"));
    EXPECT_EQ(copy_of(ByteView{out}.first(seal_packet(header, body, protocol_id, key, out))), datagram);
    EXPECT_EQ(copy_of(nonce_of(header.sequence)), bytes_of(packet.at("aead_nonce")));

    const auto sealed = std::get<SealedPacket>(SealedPacket::parse(datagram, {header.type}));
    EXPECT_EQ(sealed.header.sequence, header.sequence);
    EXPECT_EQ(sealed.open(protocol_id, key, nullptr, out.data()), std::nullopt);
    EXPECT_EQ(copy_of(ByteView{out}.first(sealed.body_size())), body);

    const Bytes data = bytes_of(packet.at("associated_data"));
    EXPECT_EQ(crypto_aead_chacha20poly1305_ietf_decrypt(
                  out.data(), nullptr, nullptr, sealed.sealed_body.data(), sealed.sealed_body.size(),
                  data.data(), data.size(), nonce_of(header.sequence).data(), key.data()),
              0);
  }
}

TEST_F(Vectors, AConnectionDropsEachRejectedDatagramForItsOwnReason) {
  const std::map<std::string, Drop> reasons{
      {"flipped_tag_bit", Drop::kForged},       {"type_changed_in_prefix", Drop::kForged},
      {"sealed_with_token_key", Drop::kForged}, {"other_protocol_id", Drop::kForged},
      {"empty_payload", Drop::kMalformed},      {"short_keep_alive", Drop::kMalformed},
      {"unknown_type", Drop::kMalformed},       {"reserved_sequence", Drop::kMalformed}};
  const json& rejected = all.at("rejected_client_to_server");
  ASSERT_EQ(rejected.size(), reasons.size());
  for (const auto& [name, reason] : reasons) {
    Connection connection{{.keys = packet_keys, .timeout = {5}, .protocol_id = protocol_id}, {}, {}};
    Bytes datagram = bytes_of(rejected.at(name));
    const Received received = connection.open(datagram, {});
    EXPECT_EQ(received.kind, Received::Kind::kDropped) << name;
    EXPECT_EQ(name_of(received.drop), name_of(reason)) << name;
    EXPECT_FALSE(connection.confirmed()) << name;
  }
}

TEST_F(Vectors, AClientSendsTheKnownRequestAndTakesTheKnownAnswers) {
  Client client{
      token.to_bytes(), {}, [&](std::span<std::uint8_t> bytes) { std::ranges::copy(salt, bytes.begin()); }};
  EXPECT_EQ(copy_of(ByteView{out}.first(client.poll(out, {}))), bytes_of(all.at("request_datagram")));
  client.receive(datagram_of(PacketType::kChallenge, "server_to_client"), client.server(), {});
  EXPECT_EQ(client.state(), ClientState::kSendingResponse);
  client.receive(datagram_of(PacketType::kKeepAlive, "server_to_client"), client.server(), {});
  EXPECT_EQ(client.state(), ClientState::kConnected);
}

TEST(ReplayWindow, TakesEachOfTheLast256SequencesOnce) {
  for (const std::uint64_t highest : {std::uint64_t{256}, std::uint64_t{1000}, UINT64_MAX - 1}) {
    ReplayWindow window;
    EXPECT_FALSE(window.seen(0));
    window.record(highest);
    EXPECT_TRUE(window.seen(highest));
    EXPECT_FALSE(window.seen(highest - 255));
    EXPECT_TRUE(window.seen(highest - 256));
    EXPECT_EQ(window.seen(highest - 257), highest > 256);  // Its slot is empty: only its age tells.
    window.record(highest - 255);
    EXPECT_TRUE(window.seen(highest - 255));
    EXPECT_FALSE(window.seen(highest - 1));
  }
}

TEST(Base64, GoesBothWaysAndRefusesWhatIsNot) {
  EXPECT_EQ(to_base64(Bytes{0xfb, 0xff, 0x00, 0x41}), "+/8AQQ==");
  EXPECT_EQ(from_base64("+/8A\r\nQQ==\n"), (Bytes{0xfb, 0xff, 0x00, 0x41}));
  EXPECT_EQ(from_base64(to_base64({})), Bytes{});
  for (const char* bad : {"QQ", "QQ=", "Q!Q=", "QQ==QQ==", "\xff\xff\xff\xff"})
    EXPECT_FALSE(from_base64(bad)) << bad;
}

TEST(SeededRandom, RepeatsForASeedAndSharesItsStreamWithCopies) {
  std::array<Key, 4> drawn{};
  const RandomSource first = seeded_random(7);
  first(drawn[0]);
  RandomSource{first}(drawn[1]);
  seeded_random(7)(drawn[2]);
  seeded_random(8)(drawn[3]);
  EXPECT_NE(drawn[0], drawn[1]);
  EXPECT_EQ(drawn[0], drawn[2]);
  EXPECT_NE(drawn[0], drawn[3]);
}

Address ip(std::string_view text) { return Address::parse_ip(text).value(); }

TEST(Address, ParsesWhatItPrints) {
  for (const char* text : {"192.0.2.1:80", "0.0.0.0:0", "[::]:65535", "[2001:db8::1]:40001"}) {
    EXPECT_EQ(Address::parse(text).value().to_string(), text);
  }
  EXPECT_EQ(Address::parse("[::ffff:192.0.2.1]:80"), Address::parse("192.0.2.1:80"));
  for (const char* bad :
       {"", ":", ":80", "192.0.2.1", "192.0.2.1:", "192.0.2.1:65536", "192.0.2.1:-1", "192.0.2.1:8 ",
        "192.0.2:80", "localhost:80", "::1:80", "[::1]", "[::1:80", "[192.0.2.1]:80", "[]:1"}) {
    EXPECT_FALSE(Address::parse(bad)) << bad;
  }
}

TEST(Address, KnowsItsKind) {
  for (const char* text : {"127.0.0.1", "127.9.9.9", "::1"}) EXPECT_TRUE(ip(text).is_loopback()) << text;
  for (const char* text : {"0.0.0.0", "::"}) EXPECT_TRUE(ip(text).is_unspecified()) << text;
  for (const char* text :
       {"10.1.2.3", "172.31.0.1", "192.168.0.1", "100.127.0.1", "169.254.0.1", "fd00::1", "fe80::1"}) {
    EXPECT_TRUE(ip(text).is_private()) << text;
  }
  for (const char* text : {"172.32.0.1", "100.128.0.1", "192.0.2.1", "2001:db8::1"}) {
    EXPECT_FALSE(ip(text).is_private() || ip(text).is_loopback() || ip(text).is_unspecified()) << text;
  }
}

TEST(Address, CountsAgainstItsIpOrItsSlash64) {
  EXPECT_EQ(ip("192.0.2.1").with_port(9).limit_key(), ip("192.0.2.1"));
  EXPECT_EQ(ip("2001:db8:0:7:ffff::1").with_port(9).limit_key(), ip("2001:db8:0:7::"));
}

TEST(Address, HashesByPortAndKey) {
  const AddressHash hash;
  EXPECT_EQ(hash(ip("192.0.2.1")), hash(ip("::ffff:192.0.2.1")));
  EXPECT_NE(hash(ip("192.0.2.1")), hash(ip("192.0.2.1").with_port(1)));
  EXPECT_NE(hash(ip("192.0.2.1")), AddressHash{}(ip("192.0.2.1")));
}

TEST(Subnet, MatchesByPrefixWithinItsFamily) {
  const auto holds = [](const char* range, const char* text) {
    return Subnet::parse(range).value().contains(ip(text));
  };
  EXPECT_TRUE(holds("192.0.2.77/25", "192.0.2.127"));
  EXPECT_FALSE(holds("192.0.2.77/25", "192.0.2.128"));
  EXPECT_TRUE(holds("192.0.2.1", "192.0.2.1"));
  EXPECT_FALSE(holds("192.0.2.1", "192.0.2.0"));
  EXPECT_TRUE(holds("0.0.0.0/0", "192.0.2.1"));
  EXPECT_FALSE(holds("0.0.0.0/0", "::1"));
  EXPECT_FALSE(holds("::/0", "192.0.2.1"));
  EXPECT_TRUE(holds("2001:db8::/32", "2001:db8:ffff::1"));
  EXPECT_EQ(Subnet::parse("192.0.2.77/25")->to_string(), "192.0.2.0/25");
  for (const char* bad : {"", "/8", "10.0.0.0/", "10.0.0.0/33", "::/129", "10.0.0.0/8/8"}) {
    EXPECT_FALSE(Subnet::parse(bad)) << bad;
  }
}

}  // namespace
}  // namespace kerf::netcode
