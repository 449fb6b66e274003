// A fragment's share of the state hash.
#pragma once

#include "server/game/simulation/fragment_entry.hpp"
#include "server/game/simulation/state_hash.hpp"

namespace kerf {

/// For FragmentEntry::fixed_hash, which is computed once.
[[nodiscard]] inline std::uint64_t fixed_hash_of(const FragmentEntry& entry) {
  const FragmentInfo& info = entry.info;
  StateHash hash;
  hash.add(raw(info.id), raw(info.parent));
  hash.add(raw(info.model), raw(info.colour));
  hash.add(info.tag, entry.born);
  for (const Ring& ring : *info.shape) hash.add_points(ring);
  for (const Point anchor : entry.anchors) hash.add_point(anchor);
  for (const char letter : entry.name) hash.add(static_cast<std::uint8_t>(letter));
  if (entry.drive) hash.add(entry.drive->since);
  return hash.value();
}

[[nodiscard]] inline std::uint64_t hash_of(const FragmentEntry& entry) {
  const Motion& motion = entry.motion;
  StateHash hash;
  hash.add(entry.fixed_hash);
  hash.add(raw(entry.owner), motion.asleep ? 1 : 0);
  if (entry.gravity_scale != 1) hash.add_real(entry.gravity_scale);
  for (const double value : {motion.pose.position.x, motion.pose.position.y, motion.pose.angle,
                             motion.velocity.linear.x, motion.velocity.linear.y, motion.velocity.spin}) {
    hash.add_real(value);
  }
  return hash.value();
}

}  // namespace kerf
