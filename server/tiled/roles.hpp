// What each object of a map becomes.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "server/tiled/map.hpp"

namespace kerf::tiled {

enum class Role : std::uint8_t {
  kPlace,
  kPrototype,
  kWall,
  kZone,
  kSpawner,
  kAnchor,
  kPath,
  kRope,
  kSpring,
  kHinge,
  kSlider,
  kWeld
};

/// Singular or plural, in any letter case.
[[nodiscard]] std::optional<Role> role_named(std::string_view word);
[[nodiscard]] std::string name_of(Role role);

/// From its class, or else from the layers around it, or else from how it is drawn.
[[nodiscard]] Role role_of(const MapObject& object);

/// Why the object, as it is drawn, cannot have this role. Empty if it can.
[[nodiscard]] std::string misfit_of(const MapObject& object, Role role);

}  // namespace kerf::tiled
