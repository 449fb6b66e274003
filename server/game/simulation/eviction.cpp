#include "server/game/simulation/eviction.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "server/game/simulation/budgets.hpp"
#include "server/physics/contact_budget.hpp"

namespace kerf {
namespace {

// Old fragments go before young ones, and small before large. Anchored ones come last, so they go only if
// they alone are over a budget.
std::vector<FragmentEntry*> in_order_of_eviction(const FragmentStore& store, Tick tick) {
  using Key = std::tuple<bool, bool, double, FragmentId>;
  std::vector<std::pair<Key, FragmentEntry*>> keyed;
  keyed.reserve(store.live_count());
  for (const auto& entry : store.entries()) {
    if (!entry->alive()) continue;
    const bool young = tick - entry->born <= budget::kYouth;
    keyed.emplace_back(Key{entry->info.anchored, young, entry->hull->area, entry->info.id}, entry);
  }
  std::ranges::sort(keyed, {}, &std::pair<Key, FragmentEntry*>::first);
  std::vector<FragmentEntry*> order(keyed.size());
  std::ranges::transform(keyed, order.begin(), &std::pair<Key, FragmentEntry*>::second);
  return order;
}

void evict_over_counts(FragmentStore& store, std::size_t max_fragments, Tick tick) {
  const auto over = [&] { return store.live_count() > max_fragments || store.live_parts() > budget::kParts; };
  if (!over()) return;
  for (FragmentEntry* entry : in_order_of_eviction(store, tick)) {
    store.remove(*entry, GoneReason::kDebris);
    if (!over()) return;
  }
}

void evict_over_contacts(FragmentStore& store, ContactBudget& contacts, Tick tick) {
  if (!contacts.is_exceeded(tick)) return;
  const std::vector<FragmentEntry*> order = in_order_of_eviction(store, tick);
  std::vector<BodyId> bodies(order.size());
  std::ranges::transform(order, bodies.begin(), &FragmentEntry::body);
  for (const std::size_t index : contacts.evict(bodies)) {
    order[index]->body = BodyId::kNone;
    store.remove(*order[index], GoneReason::kDebris);
  }
}

}  // namespace

void add_bodies_within_budgets(std::vector<FragmentEntry*>& newborn, FragmentStore& store,
                               PhysicsWorld& world, const Arena& arena, Tick tick) {
  evict_over_counts(store, arena.limits.fragments, tick);

  std::erase_if(newborn, [](const FragmentEntry* entry) { return !entry->alive(); });
  std::size_t new_parts = 0;
  for (const FragmentEntry* entry : newborn) new_parts += entry->hull->parts.size();
  ContactBudget contacts{world, new_parts, store.live_parts()};
  if (contacts.may_refuse()) {
    std::ranges::sort(newborn, {}, [](const FragmentEntry* entry) {
      return std::tuple{!entry->info.anchored, -entry->hull->area, entry->info.id};
    });
  }
  for (FragmentEntry* entry : newborn) {
    const Material& material = arena.shapes[raw(entry->info.model)].material;
    entry->body = contacts.add(*entry->hull, {entry->motion, material.density, material.friction,
                                              material.bounce, entry->info.anchored});
    if (entry->body == BodyId::kNone) store.remove(*entry, GoneReason::kDebris);
  }
  newborn.clear();

  evict_over_contacts(store, contacts, tick);
}

}  // namespace kerf
