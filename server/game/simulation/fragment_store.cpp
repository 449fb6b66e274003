#include "server/game/simulation/fragment_store.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "server/aiming/paths.hpp"
#include "server/game/simulation/budgets.hpp"

namespace kerf {

FragmentEntry* FragmentStore::find(FragmentId id) const {
  const auto found = std::ranges::lower_bound(entries_, id, {}, [](const auto& e) { return e->info.id; });
  return found != entries_.end() && (*found)->info.id == id ? *found : nullptr;
}

FragmentEntry* FragmentStore::live(FragmentId id) const {
  FragmentEntry* found = find(id);
  return found != nullptr && found->alive() ? found : nullptr;
}

FragmentEntry& FragmentStore::add(FragmentEntry entry) {
  ++live_count_;
  live_parts_ += entry.hull->parts.size();
  if (unused_.empty()) {
    for (FragmentEntry& slot : *slabs_.emplace_back(std::make_unique<Slab>())) unused_.push_back(&slot);
  }
  FragmentEntry& added = *entries_.emplace_back(unused_.back());
  unused_.pop_back();
  added = std::move(entry);
  return added;
}

void FragmentStore::remove(FragmentEntry& entry, GoneReason reason) {
  if (entry.body != BodyId::kNone) world_.remove(std::exchange(entry.body, BodyId::kNone));
  entry.died = changes_.tick;
  dead_.push_back(&entry);
  --live_count_;
  live_parts_ -= entry.hull->parts.size();
  changes_.gone.push_back({entry.info.id, reason});
  if (reason == GoneReason::kDebris) {
    totals_.debris += entry.hull->area;
  } else if (reason != GoneReason::kCut) {
    totals_.removed += entry.hull->area;
  }
}

void FragmentStore::add_debris(Vec2 at, Colour colour, double area) {
  constexpr double kMaxSquareMillimetres = std::numeric_limits<std::uint32_t>::max();
  totals_.debris += area;
  if (changes_.debris.size() >= budget::kDebrisReports) return;
  changes_.debris.push_back(
      {nearest_on_grid(at), colour, static_cast<std::uint32_t>(std::min(area * 1e6, kMaxSquareMillimetres))});
}

void FragmentStore::forget_dead() {
  const auto has_expired = [this](const auto& entry) {
    return !entry->alive() && (entry->piece_count == 0 || changes_.tick - entry->died >= kMaxRewindTicks);
  };
  // The short list saves a walk through all entries in most ticks.
  if (std::erase_if(dead_, has_expired) == 0) return;
  std::erase_if(entries_, [&](FragmentEntry* entry) {
    if (!has_expired(entry)) return false;
    *entry = {};
    unused_.push_back(entry);
    return true;
  });
}

Ledger FragmentStore::ledger() const {
  Ledger ledger = totals_;
  ledger.live = 0;
  for (const auto& entry : entries_) {
    if (entry->alive()) ledger.live += entry->hull->area;
  }
  return ledger;
}

void FragmentStore::restore_totals(FragmentId next_id, const Ledger& ledger) {
  const double dropped = totals_.debris;
  next_id_ = raw(next_id);
  totals_ = ledger;
  totals_.debris += dropped;
}

}  // namespace kerf
