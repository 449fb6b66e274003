// What a mode asks about the world: rays and overlaps, against the outlines that players see.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "server/game/simulation/fragment_store.hpp"

namespace kerf {

/// The first rim that the ray enters, of a wall or of a fragment that is no sensor.
[[nodiscard]] std::optional<RayHit> first_ray_hit(const Arena& arena, const FragmentStore& store, Vec2 from,
                                                  Vec2 to);

// These two give live fragments, in order of id. Touching counts.
[[nodiscard]] std::vector<FragmentId> overlapping_circle(const FragmentStore& store, Vec2 centre,
                                                         double radius);
[[nodiscard]] std::vector<FragmentId> overlapping_polygon(const FragmentStore& store,
                                                          std::span<const Vec2> polygon);

}  // namespace kerf
