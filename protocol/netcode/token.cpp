#include "protocol/netcode/token.hpp"

#include <stdexcept>

#include <sodium.h>

#include "protocol/netcode/fields.hpp"

namespace kerf::netcode {
namespace {

constexpr std::uint8_t kKindV4 = 1;
constexpr std::uint8_t kKindV6 = 2;

using PlainPrivateToken = std::array<std::uint8_t, sizeof(SealedToken::bytes) - kTagBytes>;
using PlainChallenge = std::array<std::uint8_t, sizeof(SealedChallenge) - kTagBytes>;

constexpr std::size_t kMaxTermsBytes = 8 + kMaxTokenAddresses * 19 + sizeof(Keys);
static_assert(8 + kMaxTermsBytes + sizeof(UserData) <= sizeof(PlainPrivateToken));
static_assert(1085 + kMaxTermsBytes <= kConnectTokenBytes);

// Tokens hold each group of an IPv6 address low byte first.
Address::V6 with_groups_swapped(Address::V6 ip) {
  for (std::size_t i = 0; i < ip.size(); i += 2) std::swap(ip[i], ip[i + 1]);
  return ip;
}

void write_terms(FieldWriter& out, const Terms& terms) {
  if (terms.servers.empty() || terms.servers.size() > kMaxTokenAddresses) {
    throw std::invalid_argument("a token names 1 to 32 addresses, not " +
                                std::to_string(terms.servers.size()));
  }
  out.put(terms.timeout.seconds, static_cast<std::uint32_t>(terms.servers.size()));
  for (const Address& server : terms.servers) {
    if (server.is_v4()) {
      out.put(kKindV4, server.v4(), server.port());
    } else {
      out.put(kKindV6, with_groups_swapped(server.v6()), server.port());
    }
  }
  out.put(terms.keys.client_to_server, terms.keys.server_to_client);
}

bool read_terms(FieldReader& in, Terms& terms) {
  std::uint32_t count = 0;
  in.get(terms.timeout.seconds, count);
  if (count == 0 || count > kMaxTokenAddresses) return false;
  while (terms.servers.size() < count) {
    std::uint8_t kind = 0;
    std::uint16_t port = 0;
    in.get(kind);
    if (kind == kKindV4) {
      Address::V4 ip{};
      in.get(ip, port);
      terms.servers.emplace_back(ip, port);
    } else if (kind == kKindV6) {
      Address::V6 ip{};
      in.get(ip, port);
      terms.servers.emplace_back(with_groups_swapped(ip), port);
    } else {
      return false;
    }
  }
  in.get(terms.keys.client_to_server, terms.keys.server_to_client);
  return true;
}

auto associated_data_of(const SealedToken& token) {
  std::array<std::uint8_t, kVersion.size() + 16> data{};
  FieldWriter{data}.put(kVersion, token.protocol_id, token.expires_at);
  return data;
}

}  // namespace

void SealedToken::seal(const PrivateToken& token, const Key& private_key) {
  PlainPrivateToken plain{};
  FieldWriter out{plain};
  out.put(raw(token.client_id));
  write_terms(out, token.terms);
  out.put(token.user_data);
  const auto data = associated_data_of(*this);
  crypto_aead_xchacha20poly1305_ietf_encrypt(bytes.data(), nullptr, plain.data(), plain.size(), data.data(),
                                             data.size(), nullptr, nonce.data(), private_key.data());
}

std::optional<PrivateToken> SealedToken::open(const Key& private_key) const {
  PlainPrivateToken plain{};
  const auto data = associated_data_of(*this);
  if (crypto_aead_xchacha20poly1305_ietf_decrypt(plain.data(), nullptr, nullptr, bytes.data(), bytes.size(),
                                                 data.data(), data.size(), nonce.data(),
                                                 private_key.data()) != 0) {
    return std::nullopt;
  }
  FieldReader in{plain};
  PrivateToken token{.client_id = ClientId{in.take_integer(sizeof(ClientId))}};
  if (!read_terms(in, token.terms)) return std::nullopt;
  in.get(token.user_data);
  return token;
}

std::optional<ConnectToken> ConnectToken::parse(ByteView bytes) {
  FieldReader in{bytes};
  if (bytes.size() != kConnectTokenBytes || !std::ranges::equal(in.take(kVersion.size()), kVersion)) {
    return std::nullopt;
  }
  ConnectToken token;
  SealedToken& sealed = token.sealed;
  in.get(sealed.protocol_id, token.created_at, sealed.expires_at, sealed.nonce, sealed.bytes);
  if (token.created_at > sealed.expires_at || !read_terms(in, token.terms)) return std::nullopt;
  return token;
}

Bytes ConnectToken::to_bytes() const {
  Bytes bytes(kConnectTokenBytes);
  FieldWriter out{bytes};
  out.put(kVersion, sealed.protocol_id, created_at, sealed.expires_at, sealed.nonce, sealed.bytes);
  write_terms(out, terms);
  return bytes;
}

SealedChallenge ChallengeToken::seal(std::uint64_t sequence, const Key& challenge_key) const {
  PlainChallenge plain{};
  FieldWriter{plain}.put(raw(client_id), user_data);
  SealedChallenge sealed{};
  crypto_aead_chacha20poly1305_ietf_encrypt(sealed.data(), nullptr, plain.data(), plain.size(), nullptr, 0,
                                            nullptr, nonce_of(sequence).data(), challenge_key.data());
  return sealed;
}

std::optional<ChallengeToken> ChallengeToken::open(const SealedChallenge& sealed, std::uint64_t sequence,
                                                   const Key& challenge_key) {
  PlainChallenge plain{};
  if (crypto_aead_chacha20poly1305_ietf_decrypt(plain.data(), nullptr, nullptr, sealed.data(), sealed.size(),
                                                nullptr, 0, nonce_of(sequence).data(),
                                                challenge_key.data()) != 0) {
    return std::nullopt;
  }
  FieldReader in{plain};
  ChallengeToken token{.client_id = ClientId{in.take_integer(sizeof(ClientId))}};
  in.get(token.user_data);
  return token;
}

std::array<std::uint8_t, 12> nonce_of(std::uint64_t sequence) {
  std::array<std::uint8_t, 12> nonce{};
  FieldWriter{nonce}.put(std::uint32_t{0}, sequence);
  return nonce;
}

std::string to_base64(ByteView bytes) {
  if (bytes.empty()) return {};
  std::string text(sodium_base64_encoded_len(bytes.size(), sodium_base64_VARIANT_ORIGINAL), '\0');
  sodium_bin2base64(text.data(), text.size(), bytes.data(), bytes.size(), sodium_base64_VARIANT_ORIGINAL);
  text.pop_back();  // The terminating zero.
  return text;
}

std::optional<Bytes> from_base64(std::string_view text) {
  if (text.empty()) return Bytes{};
  // libsodium would skip a zero, and take some bytes above ASCII for digits.
  if (std::ranges::any_of(text, [](unsigned char c) { return c == 0 || c > 127; })) return std::nullopt;
  Bytes bytes(text.size());
  std::size_t size = 0;
  if (sodium_base642bin(bytes.data(), bytes.size(), text.data(), text.size(), " \t\r\n", &size, nullptr,
                        sodium_base64_VARIANT_ORIGINAL) != 0) {
    return std::nullopt;
  }
  bytes.resize(size);
  return bytes;
}

}  // namespace kerf::netcode
