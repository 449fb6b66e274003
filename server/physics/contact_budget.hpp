// Keeps a world's contacts, and so the cost of its step, within limits. The caller says which bodies it would
// give up first; this file knows what Box2D is slow at.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "server/physics/world.hpp"

namespace kerf {

namespace budget {

inline constexpr std::size_t kContacts = 4096;
/// Past this, the rest of a tick's new bodies are refused: even finding their contacts is slow.
inline constexpr std::size_t kContactsAtBirth = kContacts + kContacts / 4;

/// Box2D walks through all of a body's contacts for each that it renews, so a few bodies with hundreds cost
/// far more than many with ten. Crowding is the sum of the square of each one's count. Over its budget, only
/// those with more than kCrowd contacts go.
inline constexpr std::size_t kCrowd = 64;
inline constexpr std::size_t kCrowding = 2 * kContacts * kCrowd;
/// One body's contacts can double within a step, which then costs four times what was counted. So past this,
/// its neighbours go. That also keeps a lift from being evicted for what it carries.
inline constexpr std::size_t kContactsOfOneBody = 320;
/// Counting is a walk through all contacts, so it is done only this often, and when many are born.
inline constexpr Tick kTicksPerCrowdCount = 4;

}  // namespace budget

/// Make one before each step, and call its functions in the order that they are declared.
class ContactBudget {
 public:
  /// The bodies that are about to be added have `new_parts`. With them, the moving and anchored bodies have
  /// `all_parts`. `world` is borrowed.
  ContactBudget(PhysicsWorld& world, std::size_t new_parts, std::size_t all_parts, bool limits_each_body)
      : world_{world},
        limits_each_body_{limits_each_body},
        may_refuse_{world.contacts() + new_parts * all_parts > budget::kContactsAtBirth} {
    if (may_refuse_) world.land_all();  // Or the new bodies' contacts with flyers would not be counted.
  }

  /// Whether `add` may refuse a body. If so, add the most valuable ones first.
  [[nodiscard]] bool may_refuse() const { return may_refuse_; }
  /// Gives kNone for a moving body once those before it have made too many contacts.
  BodyId add(const Hull& hull, const BodySpec& spec);

  /// Whether bodies must be evicted before the step of this tick.
  [[nodiscard]] bool is_exceeded(Tick tick);
  /// Removes bodies, from the front of `candidates` on, until the world is within its limits. It spares those
  /// whose removal would not help. Returns their indices in `candidates`, in the order of removal.
  std::vector<std::size_t> evict(std::span<const BodyId> candidates);

 private:
  std::size_t count_excess_crowding();

  PhysicsWorld& world_;
  bool limits_each_body_;
  bool may_refuse_;
  bool has_crowded_body_ = false;
  std::size_t new_crowding_ = 0;
  std::size_t excess_crowding_ = 0;
};

}  // namespace kerf
