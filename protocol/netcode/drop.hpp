// Why a datagram or a token was rejected.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace kerf::netcode {

enum class Drop : std::uint8_t {
  kMalformed,       // The wrong size, or a prefix that no packet has.
  kWrongProtocol,   // Another version of netcode, or another protocol id.
  kUnknownSender,   // There is no key for this address.
  kUnexpectedType,  // This end does not accept that type in its present state.
  kReplayed,        // Its sequence has been seen, or is too old to tell.
  kForged,          // It fails authentication.
  kTokenExpired,
  kTokenInvalid,       // Not sealed by this server since it started, or altered since.
  kTokenForElsewhere,  // It names none of this server's public addresses.
  kTokenUsed,          // It has opened a connection, or another handshake is using it.
  kAlreadyConnected,   // Routine: a client repeats its handshake until it hears the answer.
  kBadChallenge,       // A response with a challenge that is not its handshake's.
  kHistoryFull,
  kHandshakesFull,
  kServerFull,
};

/// The labels for metrics, in the order of Drop.
inline constexpr auto kDropNames = std::to_array<std::string_view>(
    {"malformed", "wrong_protocol", "unknown_sender", "unexpected_type", "replayed", "forged",
     "token_expired", "token_invalid", "token_for_elsewhere", "token_used", "already_connected",
     "bad_challenge", "history_full", "handshakes_full", "server_full"});
inline constexpr std::size_t kDropCount = kDropNames.size();
static_assert(static_cast<std::size_t>(Drop::kServerFull) + 1 == kDropCount);

[[nodiscard]] constexpr std::string_view name_of(Drop drop) {
  return kDropNames[static_cast<std::size_t>(drop)];
}

}  // namespace kerf::netcode
