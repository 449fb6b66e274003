// Random ids and secrets, as text that is safe in a URL, a file name and a log.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "kerf/protocol/netcode/random.hpp"
#include "kerf/server/host/room_spec.hpp"
#include "kerf/server/replay/checkpoint.hpp"

namespace kerf {

using netcode::RandomSource;

inline constexpr std::size_t kRoomIdLength = 8;
inline constexpr std::size_t kInviteLength = 12;   // 60 bits: ages of guessing at the allowed rate.
inline constexpr std::size_t kMatchIdLength = 26;  // 130 bits: unique across servers.

/// Digits and small letters, without i, l, o and u: five bits each.
[[nodiscard]] std::string random_text(const RandomSource& random, std::size_t length);
[[nodiscard]] std::uint64_t random_number(const RandomSource& random);

/// Nobody can foresee it without the secret.
[[nodiscard]] std::string match_id_of(const RoomSecret& secret, std::uint32_t round);

/// An invite code as people retype it: in any letter case, with spaces or dashes, and with look-alikes.
[[nodiscard]] std::string canonical_invite(std::string_view typed);

/// A seat as bytes, for a token or a signature.
inline constexpr std::size_t kSeatIdBytes = 20;
void write_seat(SeatId seat, std::uint8_t* out);
[[nodiscard]] SeatId read_seat(const std::uint8_t* in);

/// Signs seats, so that a server need store nothing to know one again after a restart.
class SeatKey {
 public:
  /// Any secret text.
  explicit SeatKey(std::string_view secret);

  [[nodiscard]] std::string sign(SeatId seat) const;
  /// Empty unless this key signed it.
  [[nodiscard]] std::optional<SeatId> open(std::string_view text) const;

 private:
  std::array<std::uint8_t, 32> key_{};
};

/// Compares in a time that tells nothing of where they differ.
[[nodiscard]] bool same_secret(std::string_view a, std::string_view b);

}  // namespace kerf
