#include "server/game/simulation/eviction.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "server/game/simulation/budgets.hpp"
#include "server/physics/contact_budget.hpp"

namespace kerf {
namespace {

/// The higher it is, the later a fragment is evicted.
int worth_of(const FragmentEntry& entry) {
  return entry.info.anchored ? 2 : entry.jointed || !entry.name.empty() ? 1 : 0;
}

// Old fragments go before young ones, and small before large. Those that a game is built around come last, so
// they go only if they alone are over a budget. It gives the first `count`.
std::vector<FragmentEntry*> in_order_of_eviction(const FragmentStore& store, Tick tick, std::size_t count) {
  using Key = std::tuple<int, bool, double, FragmentId>;
  std::vector<std::pair<Key, FragmentEntry*>> keyed;
  keyed.reserve(store.live_count());
  for (const auto& entry : store.entries()) {
    if (!entry->alive()) continue;
    const bool young = tick - entry->born <= budget::kYouth;
    keyed.emplace_back(Key{worth_of(*entry), young, entry->hull->area, entry->info.id}, entry);
  }
  std::ranges::partial_sort(keyed, keyed.begin() + static_cast<std::ptrdiff_t>(count), {},
                            &std::pair<Key, FragmentEntry*>::first);
  keyed.resize(count);
  std::vector<FragmentEntry*> order(keyed.size());
  std::ranges::transform(keyed, order.begin(), &std::pair<Key, FragmentEntry*>::second);
  return order;
}

BodySpec body_spec_of(const FragmentEntry& entry, const Material& material) {
  return {.motion = entry.motion,
          .density = material.density,
          .friction = material.friction,
          .bounce = material.bounce,
          .fixed = entry.info.anchored && !entry.drive,
          .driven = entry.drive != nullptr,
          .sensor = material.sensor,
          .gravity_scale = entry.gravity_scale,
          .damping = material.damping,
          .spin_damping = material.spin_damping,
          .layer = material.layers.own,
          .passes = material.layers.passes,
          .label = raw(entry.info.id)};
}

void evict_over_counts(FragmentStore& store, std::size_t max_fragments, Tick tick) {
  const auto over = [&] { return store.live_count() > max_fragments || store.live_parts() > budget::kParts; };
  if (!over()) return;
  const std::size_t most = store.live_count() - (store.live_parts() > budget::kParts ? 0 : max_fragments);
  for (FragmentEntry* entry : in_order_of_eviction(store, tick, most)) {
    store.remove(*entry, GoneReason::kDebris);
    if (!over()) return;
  }
}

void evict_over_contacts(FragmentStore& store, ContactBudget& contacts, Tick tick) {
  if (!contacts.is_exceeded(tick)) return;
  const std::vector<FragmentEntry*> order = in_order_of_eviction(store, tick, store.live_count());
  std::vector<BodyId> bodies(order.size());
  std::ranges::transform(order, bodies.begin(), &FragmentEntry::body);
  for (const std::size_t index : contacts.evict(bodies)) {
    order[index]->body = BodyId::kNone;
    store.remove(*order[index], GoneReason::kDebris);
  }
}

}  // namespace

void add_bodies_within_budgets(std::vector<FragmentEntry*>& newborn, FragmentStore& store,
                               PhysicsWorld& world, const Arena& arena, SimulationVersion version,
                               Tick tick) {
  evict_over_counts(store, arena.limits.fragments, tick);

  std::erase_if(newborn, [](const FragmentEntry* entry) { return !entry->alive(); });
  std::size_t new_parts = 0;
  for (const FragmentEntry* entry : newborn) new_parts += entry->hull->parts.size();
  ContactBudget contacts{world, new_parts, store.live_parts(), version >= SimulationVersion::k3};
  if (contacts.may_refuse()) {
    std::ranges::sort(newborn, {}, [](const FragmentEntry* entry) {
      return std::tuple{-worth_of(*entry), -entry->hull->area, entry->info.id};
    });
  }
  for (FragmentEntry* entry : newborn) {
    entry->body =
        contacts.add(*entry->hull, body_spec_of(*entry, arena.shapes[raw(entry->info.model)].material));
    if (entry->body == BodyId::kNone) store.remove(*entry, GoneReason::kDebris);
  }
  newborn.clear();

  evict_over_contacts(store, contacts, tick);
}

}  // namespace kerf
