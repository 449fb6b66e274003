// A world's Box2D bodies by id, and what its parts ask about them. Only this folder's sources include it.
#pragma once

#include <vector>

#include <box2d/b2_body.h>
#include <box2d/b2_fixture.h>

#include "server/physics/specs.hpp"

namespace kerf {

inline constexpr float kStepSeconds = 1.0F / kTicksPerSecond;

[[nodiscard]] inline b2Vec2 to_box2d(Vec2 v) { return {static_cast<float>(v.x), static_cast<float>(v.y)}; }
[[nodiscard]] inline Vec2 from_box2d(b2Vec2 v) { return {v.x, v.y}; }

/// A pose in Box2D's own floats.
struct BodyPosture {
  b2Vec2 position{0, 0};
  float angle = 0;

  [[nodiscard]] static BodyPosture of(const b2Body& body) { return {body.GetPosition(), body.GetAngle()}; }
  friend bool operator==(const BodyPosture&, const BodyPosture&) = default;
};

struct BodyFacts {
  std::uint32_t label = 0;
  bool is_free = false;  // Forces move it.
  float mass = 0;        // Its true one. A body that carries a load between joints is given more.
  float inertia = 0;
  float radius = 0;
  // As the last step began. They are noted only for a step that needs them.
  BodyPosture departure;
  bool was_asleep = false;
};

struct BodyTable {
  std::vector<b2Body*> bodies{nullptr};  // By id, and borrowed from the world. Null for an id that is free.
  std::vector<BodyFacts> facts{1};

  /// Each fixture has its body's id as its user data.
  [[nodiscard]] static BodyId id_of(b2Fixture& fixture) {
    return static_cast<BodyId>(fixture.GetUserData().pointer);
  }
  [[nodiscard]] const BodyFacts& facts_of(b2Fixture& fixture) const { return facts[raw(id_of(fixture))]; }
};

/// The group of the fixtures of a fixed body. A fixed sensor is not static to Box2D, so its type cannot tell.
inline constexpr int16 kFixedGroup = 1;

[[nodiscard]] inline bool is_fixed(const b2Fixture& fixture) {
  return fixture.GetFilterData().groupIndex == kFixedGroup;
}

/// Box2D's own filter is not used. A fixture's category is its layer's bit, and its mask what it passes.
[[nodiscard]] inline bool layers_collide(const b2Fixture& a, const b2Fixture& b) {
  return (a.GetFilterData().maskBits & b.GetFilterData().categoryBits) == 0 &&
         (b.GetFilterData().maskBits & a.GetFilterData().categoryBits) == 0;
}

}  // namespace kerf
