// Makes a Box2D body from a hull and its spec. Only this folder's sources include it.
#pragma once

#include "server/physics/bodies.hpp"
#include "server/physics/hull.hpp"

namespace kerf {

[[nodiscard]] b2MassData mass_of(const Hull& hull, const BodySpec& spec);
[[nodiscard]] b2Body* create_body(b2World& world, BodyId id, const Hull& hull, const BodySpec& spec);

}  // namespace kerf
