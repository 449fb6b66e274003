// What an arena's numbers may be. Within these, Box2D's floats stay accurate and its assertions hold.
#pragma once

#include <numbers>

#include "protocol/match_types.hpp"

namespace kerf::allowed {

inline constexpr Range kSize{1, 200};
inline constexpr Range kCoordinate{-200, 200};  // Of every point, in the world or in a shape.
inline constexpr Range kGravity{-100, 100};
inline constexpr Range kVelocity{-60, 60};
inline constexpr Range kSpin{-60, 60};
inline constexpr Range kAngle{-100, 100};
inline constexpr Range kDensity{0.01, 100};
inline constexpr Range kFriction{0, 10};
inline constexpr Range kBounce{0, 1};
inline constexpr Range kCutPush{0, 10};
inline constexpr Range kBlastRadius{0.1, 100};
inline constexpr Range kBlastSpeed{0, 60};
inline constexpr Range kSpawnRate{0, 60};
inline constexpr Range kWeight{0.001, 1e6};
inline constexpr Range kZoneValue{-1000, 1000};
inline constexpr Range kRoundSeconds{1, 86400};
inline constexpr Range kPauseSeconds{0, 3600};  // The lobby, the countdown and the results.
inline constexpr Range kPlayers{1, kMaxPlayers};
inline constexpr Range kFragments{1, kMaxFragments};
inline constexpr Range kStrokeRate{0.1, 60};
inline constexpr Range kStrokeLength{0.1, 1000};
inline constexpr Range kBladeStamina{0, 10000};
inline constexpr Range kBladeRecovery{0.1, 10000};  // If there is a stamina.
inline constexpr Range kGravityScale{-10, 10};
inline constexpr Range kDamping{0, 100};
inline constexpr Range kCircleRadius{0.01, 100};
inline constexpr Range kJointLength{0, 600};  // More than any two points are apart.
inline constexpr Range kJointTravel{-400, 400};
inline constexpr double kShortestRope = 0.02;  // Box2D takes a shorter one for a rod.
inline constexpr double kLeastAxis = 1e-6;
/// In radians. Whole turns are not counted, so a hinge's two limits must not be nearly the same angle.
inline constexpr double kHingeSpan = 350.001 * std::numbers::pi / 180;
inline constexpr Range kForce{0, 1e9};
inline constexpr Range kSpringFrequency{0.01, 15};  // A quarter of the tick rate.
inline constexpr Range kSpringDamping{0, 10};
inline constexpr Range kPathSeconds{0.1, 86400};
inline constexpr std::size_t kPathPoints = 32;
inline constexpr std::size_t kLayers = 16;
inline constexpr std::size_t kQueryPoints = 64;  // Of a polygon that a mode asks about.
inline constexpr std::size_t kSounds = 64;
inline constexpr std::size_t kShapes = 256;
inline constexpr std::size_t kPlaces = kMaxFragments;
inline constexpr std::size_t kAnchors = 64;  // Of one place.
inline constexpr std::size_t kWalls = 64;
inline constexpr std::size_t kSpawners = 32;
inline constexpr std::size_t kZones = 32;
inline constexpr std::size_t kZoneVertices = 32;
inline constexpr std::size_t kNameBytes = 64;  // Of any name or label.
inline constexpr std::size_t kDescriptionBytes = 512;
inline constexpr std::size_t kScriptFiles = 32;
inline constexpr std::size_t kScriptBytes = 256 << 10;  // Of all of them.
inline constexpr std::size_t kScriptPathBytes = 255;
inline constexpr std::size_t kSpriteBytes = 4 << 20;  // Of one picture or sound.

}  // namespace kerf::allowed
