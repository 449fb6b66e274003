// What the protocol's tests share: hex, seeded chance, and a sample of every message.
#pragma once

#include <cstdlib>
#include <iostream>
#include <random>
#include <string>

#include "protocol/codec/message_codec.hpp"
#include "protocol/codec/packed_messages.hpp"
#include "protocol/codec/packet.hpp"
#include "protocol/transport/stream.hpp"
#include "tests/protocol/plain_record.hpp"

namespace kerf::test {

inline std::string hex(ByteView bytes) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string text;
  for (const std::uint8_t byte : bytes) text += {kDigits[byte / 16], kDigits[byte % 16]};
  return text;
}

/// Spaces between bytes are skipped.
inline Bytes unhex(std::string text) {
  std::erase(text, ' ');
  Bytes bytes;
  for (std::size_t i = 0; i < text.size(); i += 2) {
    bytes.push_back(static_cast<std::uint8_t>(std::stoi(text.substr(i, 2), nullptr, 16)));
  }
  return bytes;
}

inline Bytes copy_of(ByteView bytes) { return {bytes.begin(), bytes.end()}; }

/// Prints its seed, which is 1 unless KERF_SEED gives another.
class Rng {
 public:
  Rng() {
    const char* chosen = std::getenv("KERF_SEED");  // NOLINT(concurrency-mt-unsafe): tests have one thread.
    const std::uint64_t seed = chosen ? std::stoull(chosen) : 1;
    std::cout << "KERF_SEED=" << seed << '\n';
    engine_.seed(seed);
  }

  std::uint32_t word() { return static_cast<std::uint32_t>(engine_()); }
  std::uint32_t below(std::size_t end) { return static_cast<std::uint32_t>(engine_() % end); }
  std::int32_t within(std::int32_t reach) { return static_cast<std::int32_t>(below(2U * reach + 1)) - reach; }
  bool percent(unsigned chance) { return below(100) < chance; }

  Bytes bytes(std::size_t count) {
    Bytes drawn(count);
    for (std::uint8_t& byte : drawn) byte = static_cast<std::uint8_t>(word());
    return drawn;
  }

 private:
  std::mt19937_64 engine_;
};

/// The body of the one record in `stream`.
Bytes body_of(const Bytes& stream);
Bytes plain_record_up(const ClientMessage& message);
Bytes packed_record(const Changes& changes, const KnownShapes& known);

/// Every field, as text, so that two messages can be compared and their difference read.
std::string describe(const ServerMessage& message);
std::string describe_up(const ClientMessage& message);

/// Two models: a square of 1 m, and a frame with a hole and a sprite.
std::shared_ptr<const Scenery> sample_scenery();
Birth spawn(std::uint32_t id, WirePose pose = {}, std::uint16_t model = 0);
Birth piece(std::uint32_t id, const Birth& parent, Shape shape);
/// The square `parent` split down its middle, into the next two ids.
Changes halving(Tick tick, const Birth& parent);
/// What a client knows when it has the sample scenery and `alive`, which is borrowed.
KnownShapes knowing(const std::vector<Birth>& alive);

/// With something in every list, and no field at its default. Its places are whole 512ths of a metre.
Changes busy_changes();
std::vector<ServerMessage> sample_server_messages();
std::vector<ClientMessage> sample_client_messages();

}  // namespace kerf::test
