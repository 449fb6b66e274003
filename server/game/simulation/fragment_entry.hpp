// One fragment, as the simulation holds it.
#pragma once

#include <limits>
#include <memory>
#include <string>
#include <vector>

#include "server/aiming/rewind.hpp"
#include "server/game/mode.hpp"
#include "server/game/simulation/drive.hpp"
#include "server/physics/world.hpp"

namespace kerf {

/// A live fragment, or one that was cut so recently that a stroke may still be aimed at it.
struct alignas(64) FragmentEntry {
  static constexpr Tick kNever = std::numeric_limits<Tick>::max();

  // What each tick reads comes first, so that it takes few cache lines.
  Motion motion;
  BodyId body{};                 // Made just before the physics, so that short lives cost Box2D nothing.
  std::uint64_t fixed_hash = 0;  // Of what never changes about it.
  double radius = 0;             // A copy of the hull's, which saves following the pointer.
  Tick born = 0;
  Tick died = kNever;
  PlayerId owner{};
  std::uint32_t piece_count = 0;
  float gravity_scale = 1;
  FragmentInfo info;
  PoseHistory history;
  std::shared_ptr<const Hull> hull;
  PlayerId cut_by{};
  std::uint32_t first_piece = 0;  // Its pieces have consecutive ids.
  std::vector<Point> anchors;
  std::string name;
  std::shared_ptr<const Drive> drive;  // Null unless it follows a path.
  double mass = 0;
  bool jointed = false;  // As of the last JointStore::drop_orphans.

  /// Whether its birth has been reported, which happens at the end of that tick.
  [[nodiscard]] bool announced() const { return history.started(); }
  [[nodiscard]] bool alive() const { return died == kNever; }
  [[nodiscard]] Fragment view() const {
    return {info, motion.pose, motion.velocity, hull->area, owner, born, name, mass};
  }
};

}  // namespace kerf
