// Owns a match's fragments, and keeps their ids, their counts and the ledger of their area.
#pragma once

#include <array>
#include <memory>
#include <span>
#include <vector>

#include "server/game/match.hpp"
#include "server/game/simulation/fragment_entry.hpp"

namespace kerf {

/// A removed entry stays at its address, marked as dead, until `forget_dead`.
class FragmentStore {
 public:
  /// Both are borrowed. Removals and debris are reported in `changes`, whose tick is the present one.
  FragmentStore(PhysicsWorld& world, Changes& changes) : world_{world}, changes_{changes} {}

  /// In order of id, dead ones included.
  [[nodiscard]] std::span<FragmentEntry* const> entries() const { return entries_; }
  /// Alive or dead. Null if it is forgotten.
  [[nodiscard]] FragmentEntry* find(FragmentId id) const;
  /// Null unless it is alive.
  [[nodiscard]] FragmentEntry* live(FragmentId id) const;
  [[nodiscard]] std::size_t live_count() const { return live_count_; }
  [[nodiscard]] std::size_t live_parts() const { return live_parts_; }

  [[nodiscard]] FragmentId next_id() const { return FragmentId{next_id_}; }
  FragmentId take_id() { return FragmentId{next_id_++}; }
  /// Its id must be above all others.
  FragmentEntry& add(FragmentEntry entry);
  /// Also removes its body, if it has one.
  void remove(FragmentEntry& entry, GoneReason reason);
  /// Reports a piece that is too small to become a fragment.
  void add_debris(Vec2 at, Colour colour, double area);
  /// Frees the dead entries, except those whose pieces a rewound stroke may still reach through them.
  void forget_dead();

  /// The ledger without `live`. The store counts what it removes, and the caller what is spawned or rounded.
  [[nodiscard]] Ledger& totals() { return totals_; }
  /// Walks through all entries to sum what is live.
  [[nodiscard]] Ledger ledger() const;
  /// Call it after a checkpoint's entries have been added.
  void restore_totals(FragmentId next_id, const Ledger& ledger);

 private:
  // Each tick reads every entry from a cold cache, which is much quicker when they lie together.
  using Slab = std::array<FragmentEntry, 32>;

  PhysicsWorld& world_;
  Changes& changes_;
  std::vector<std::unique_ptr<Slab>> slabs_;
  std::vector<FragmentEntry*> unused_;
  std::vector<FragmentEntry*> entries_;
  std::vector<FragmentEntry*> dead_;
  std::uint32_t next_id_ = 1;
  std::size_t live_count_ = 0;
  std::size_t live_parts_ = 0;
  Ledger totals_;
};

}  // namespace kerf
