// The checksum of poses and the digest of state. Both are sums of 32-bit hashes, so that order does not
// matter, and any language computes them in a few lines.
#pragma once

#include <initializer_list>
#include <span>

#include "protocol/changes.hpp"

namespace kerf {

[[nodiscard]] constexpr std::uint32_t check_mix(std::uint32_t hash, std::uint32_t word) {
  hash = (hash ^ word) * 0x9e3779b1U;
  return hash ^ (hash >> 15U);
}

template <typename... Words>
[[nodiscard]] constexpr std::uint32_t check_hash(std::uint32_t hash, Words... words) {
  ((hash = check_mix(hash, static_cast<std::uint32_t>(words))), ...);
  return hash;
}

[[nodiscard]] constexpr std::uint32_t check_of(FragmentId id, const WirePose& pose) {
  return check_hash(1, id, pose.x, pose.y, pose.angle + (pose.asleep ? kAngleSteps : 0));
}

[[nodiscard]] inline std::uint32_t check_of(const FragmentInfo& fragment) {
  std::uint32_t hash = check_hash(2, fragment.id, fragment.colour, fragment.centre.x, fragment.centre.y);
  for (const Ring& ring : *fragment.shape) {
    hash = check_hash(hash, ring.size());
    for (const Point point : ring) hash = check_hash(hash, point.x, point.y);
  }
  return hash;
}

[[nodiscard]] inline std::uint32_t check_of(std::span<const Score> scores, std::span<const TeamScore> teams) {
  std::uint32_t sum = 0;
  for (const Score& score : scores) sum += check_hash(3, score.player, score.team, score.points);
  for (const TeamScore& score : teams) sum += check_hash(4, score.team, score.points);
  return sum;
}

}  // namespace kerf
