// A gate and three clients, on a path that alters, repeats and misdirects. The script also holds the clients'
// keys, and seals what it likes with them.
#include <set>

#include <sodium.h>

#include "protocol/netcode/client.hpp"
#include "protocol/netcode/gate.hpp"
#include "tests/fuzz/targets/script.hpp"

namespace kerf::fuzz {
namespace {

using netcode::PacketType;
using Kind = netcode::Received::Kind;

enum class Move : std::uint8_t {
  kDial,
  kClientPolls,
  kClientSends,
  kServerSends,
  kLeave,
  kRelease,
  kRedeem,
  kRepeat,
  kSeal,
  kJunk,
  kIdle,
  kPrivateToken,
  kText,
  kCount,
};

void require_text_round_trips(const std::string& text) {
  if (const auto address = Address::parse(text)) {
    require(Address::parse(address->to_string()) == address, "an address is read as it was written");
  }
  if (const auto subnet = Subnet::parse(text)) {
    const auto again = Subnet::parse(subnet->to_string());
    require(again == subnet, "a subnet is read as it was written");
  }
  if (const auto bytes = netcode::from_base64(text)) {
    require(netcode::from_base64(netcode::to_base64(*bytes)) == bytes, "base64 is read as it was written");
  }
}

// Only the server can seal a private token, so its parser is fuzzed here directly, not through a handshake.
void open_private_token(Bytes plain) {
  const netcode::Key key{1};
  netcode::SealedToken sealed;
  plain.resize(sealed.bytes.size() - netcode::kTagBytes);
  Bytes data = copied(netcode::kVersion);
  write(data, sealed.protocol_id, sealed.expires_at);
  crypto_aead_xchacha20poly1305_ietf_encrypt(sealed.bytes.data(), nullptr, plain.data(), plain.size(),
                                             data.data(), data.size(), nullptr, sealed.nonce.data(),
                                             key.data());
  const std::optional<netcode::PrivateToken> token = sealed.open(key);
  if (!token) return;
  sealed.seal(*token, key);
  require(sealed.open(key).value().terms == token->terms, "a private token opens as it was sealed");
}

class Path {
 public:
  explicit Path(ByteView input) : in_{input} { gate_.set_public_addresses({server_}); }

  bool run() {
    for (int step = 0; step < 64 && !in_.done(); ++step) {
      const auto move = in_.choice<Move>();
      act(move, parties_.at(in_.below(parties_.size())));
      require(gate_.connections() <= kConfig.max_connections &&
                  gate_.handshakes() <= kConfig.max_handshakes && gate_.history_size() <= kConfig.max_history,
              "the gate keeps to its limits");
    }
    return !admitted_.empty();
  }

 private:
  static constexpr netcode::GateConfig kConfig{.max_connections = 2, .max_handshakes = 2, .max_history = 4};

  struct Party {
    Address address;
    netcode::ConnectToken token;
    std::optional<netcode::Client> client;
    std::optional<netcode::Connection> connection;  // The server's, for this address.
    netcode::Salt salt{};
    netcode::ServerNonce nonce{};
    std::set<Bytes> opened;  // The datagrams that gave its connection a payload.
  };

  void act(Move move, Party& party) {
    switch (move) {
      case Move::kDial:
        party.token = gate_.mint(netcode::UserData{++minted_}, now_);
        dial(party, altered(party.token.to_bytes()));
        break;
      case Move::kClientPolls:
        if (party.client) go_up(party, sent(party.client->poll(buffer_, now_)));
        break;
      case Move::kClientSends:
        if (party.client) go_up(party, sent(party.client->seal_payload(payload(), buffer_, now_)));
        break;
      case Move::kServerSends:
        if (party.connection) go_down(party, sent(party.connection->seal_payload(payload(), buffer_, now_)));
        break;
      case Move::kLeave:
        if (party.client) party.client->disconnect();
        break;
      case Move::kRelease:
        release(party);
        break;
      case Move::kRedeem:
        if (party.client) redeem(party);
        break;
      case Move::kRepeat:
        if (!sent_.empty()) go_either_way(party, altered(sent_[in_.below(sent_.size())]));
        break;
      case Move::kSeal:
        seal(party);
        break;
      case Move::kJunk:
        go_either_way(party, in_.chunk());
        break;
      case Move::kIdle:
        now_ += std::chrono::milliseconds{in_.number<std::uint16_t>()};
        break;
      case Move::kPrivateToken:
        open_private_token(in_.chunk());
        break;
      default:
        require_text_round_trips(as_text(in_.chunk()));
    }
  }

  Bytes payload() { return Bytes(1 + in_.number<std::uint16_t>() % kMaxPayloadBytes, 0x5a); }
  Bytes sent(std::size_t size) { return sent_.emplace_back(copied(ByteView{buffer_}.first(size))); }

  Bytes altered(Bytes bytes) {
    for (std::size_t blows = in_.below(4); blows > 0 && !bytes.empty(); --blows) {
      const std::size_t at = in_.number<std::uint16_t>() % bytes.size();
      const std::uint8_t mask = in_.byte();
      bytes[at] ^= mask;
      if (mask == 0) bytes.resize(at);
    }
    return copied(bytes);
  }

  void dial(Party& party, const Bytes& token) {
    party.client.emplace(token, now_, random_);
    const std::optional<netcode::ConnectToken> read = netcode::ConnectToken::parse(token);
    require(read.has_value() != party.client->ended(), "a client takes a token that can be read");
    require(!read || netcode::ConnectToken::parse(read->to_bytes()).value().terms == read->terms,
            "a token is read as it was written");
  }

  void redeem(const Party& party) {
    const Bytes token = altered(party.token.to_bytes());
    const netcode::Verdict verdict = gate_.redeem(token, party.address, now_);
    if (!verdict.admission) return;
    const netcode::ConnectToken shown = netcode::ConnectToken::parse(token).value();
    require(shown.terms.keys == party.token.terms.keys && shown.sealed.bytes == party.token.sealed.bytes,
            "only a token's owner redeems it");
    admit(*verdict.admission);
  }

  void admit(const netcode::Admission& admission) {
    require(admitted_.insert(admission.user_data[0]).second, "a token opens one connection");
  }

  void release(Party& party) {
    if (party.connection) gate_.release(party.connection->client_id());
    party.connection.reset();
  }

  // Any prefix, sequence and body, which seal_packet would refuse.
  void seal(Party& party) {
    const bool up = in_.flag();
    const std::uint8_t prefix = in_.byte();
    const std::size_t sequence_bytes = std::min<std::size_t>(prefix >> 4U, 8);
    Bytes datagram{prefix};
    put_bytes(datagram, in_.bytes(sequence_bytes));
    const auto nonce = netcode::nonce_of(Script{ByteView{datagram}.subspan(1)}.number<std::uint64_t>());
    Bytes data = copied(netcode::kVersion);
    write(data, netcode::kKerfProtocolId, prefix);
    if (const PacketType type{static_cast<std::uint8_t>(prefix & 15U)};
        type == PacketType::kDenied || type == PacketType::kChallenge) {
      put_bytes(datagram, party.nonce);
      put_bytes(data, party.nonce);
    }
    Bytes body = in_.bytes(in_.byte());
    const std::size_t size = in_.number<std::uint16_t>() % (kMaxPayloadBytes + 8);
    body.resize(size + netcode::kTagBytes);
    const netcode::Keys keys = netcode::derive_packet_keys(party.token.terms.keys, party.salt, party.nonce);
    crypto_aead_chacha20poly1305_ietf_encrypt(body.data(), nullptr, body.data(), size, data.data(),
                                              data.size(), nullptr, nonce.data(),
                                              (up ? keys.client_to_server : keys.server_to_client).data());
    put_bytes(datagram, body);
    sent_.push_back(datagram);
    if (up) go_up(party, datagram);
    if (!up) go_down(party, datagram);
  }

  void go_either_way(Party& party, const Bytes& datagram) {
    const bool up = in_.flag();
    if (up) go_up(party, datagram);
    if (!up) go_down(party, datagram);
  }

  [[nodiscard]] bool was_sent(const Bytes& datagram) const {
    return std::ranges::find(sent_, datagram) != sent_.end();
  }

  void go_up(Party& party, const Bytes& datagram) {
    if (party.connection) {
      Bytes opened = datagram;
      const Kind kind = party.connection->open(opened, now_).kind;
      require(kind == Kind::kDropped || was_sent(datagram), "what is altered does not open");
      require(kind != Kind::kPayload || party.opened.insert(datagram).second, "no payload arrives twice");
      if (kind == Kind::kDisconnect || party.connection->timed_out(now_)) release(party);
      return;
    }
    const netcode::Verdict verdict = gate_.receive(datagram, party.address, now_);
    if (!verdict.answer.empty()) {
      require(verdict.answer.size() < datagram.size(), "an answer is smaller than its request");
      const Bytes answer = sent_.emplace_back(copied(verdict.answer));
      if (const auto request = netcode::Request::parse(datagram); request.index() == 0)
        party.salt = std::get<0>(request).salt;
      party.nonce =
          std::get<0>(netcode::SealedPacket::parse(answer, {PacketType::kChallenge, PacketType::kDenied}))
              .header.server_nonce;
      go_down(party, answer);
    }
    if (!verdict.admission) return;
    require(was_sent(datagram) && verdict.admission->address == party.address,
            "only a true response is admitted");
    admit(*verdict.admission);
    party.connection.emplace(*verdict.admission, netcode::ClientSlot{}, now_);
    go_down(party, sent(party.connection->seal_keep_alive(buffer_, now_)));
  }

  void go_down(Party& party, const Bytes& datagram) {
    if (!party.client) return;
    const Kind kind = party.client->receive(datagram, server_, now_).kind;
    require(kind == Kind::kDropped || was_sent(datagram), "what is altered does not open");
  }

  Script in_;
  Instant now_{std::chrono::hours{1}};
  Address server_ = Address::loopback(7777);
  netcode::RandomSource random_ = netcode::seeded_random(1);
  netcode::Gate gate_{kConfig, now_, 1'800'000'000, random_};
  std::array<Party, 3> parties_{
      {{Address::loopback(1)}, {Address::loopback(2)}, {*Address::parse("[::1]:3")}}};
  std::array<std::uint8_t, netcode::kMaxDatagramBytes> buffer_{};
  std::vector<Bytes> sent_;
  std::set<std::uint8_t> admitted_;
  std::uint8_t minted_ = 0;
};

std::vector<Bytes> netcode_seeds() {
  using enum Move;
  Bytes connected;
  write(connected, kDial, 0, 0, kClientPolls, 0, kClientPolls, 0, kClientSends, 0, std::uint16_t{40},
        kServerSends, 0, std::uint16_t{1199});
  std::vector<Bytes> seeds(5, connected);
  write(seeds[0], kRepeat, 0, 4, 0, 1, kRepeat, 1, 0, 0, 1, kLeave, 0, kClientPolls, 0, kIdle, 0,
        std::uint16_t{31000});
  write(seeds[1], kSeal, 0, 1, 0x25, std::uint16_t{700}, 1, 9, std::uint16_t{30}, kSeal, 0, 0, 0x14, 9, 5, 0U,
        1, std::uint16_t{8}, kJunk, 1, Bytes(40, 0x15), 1);
  write(seeds[2], kDial, 1, 0, kClientPolls, 1, kSeal, 1, 1, 0x13, 0, 0, std::uint16_t{308}, kDial, 2, 0,
        kRedeem, 2, 0, kIdle, 0, std::uint16_t{100}, kClientPolls, 1, kRelease, 0);
  Bytes plain;
  write(plain, std::uint64_t{9}, 10U, 2U, 1, 0x0100007fU, std::uint16_t{80}, 2);
  write(seeds[3], kPrivateToken, 0, plain, kDial, 1, 1, std::uint16_t{1089}, 3, kClientPolls, 1);
  for (const char* text : {"127.0.0.1:80", "[2001:db8::1]:443", "10.0.0.0/8", "::ffff:0:0/96", "a2VyZg=="}) {
    write(seeds[4], kText, 0, copied(as_view(text)));
  }
  return seeds;
}

}  // namespace

Target netcode_target() {
  return {"netcode", [](ByteView input) { return Path{input}.run(); }, netcode_seeds};
}

}  // namespace kerf::fuzz
