#include "server/physics/contact_budget.hpp"

#include <algorithm>

namespace kerf {
namespace {

constexpr std::size_t squared(std::size_t count) { return count * count; }

}  // namespace

BodyId ContactBudget::add(const Hull& hull, const BodySpec& spec) {
  if (!may_refuse_) return world_.add(hull, spec);
  const std::size_t before = world_.contacts();
  const bool is_full = before > budget::kContactsAtBirth || new_crowding_ > budget::kCrowding / 2;
  if (is_full && !spec.fixed && !spec.driven) return BodyId::kNone;
  const BodyId body = world_.add(hull, spec);
  world_.find_contacts();
  new_crowding_ += squared(world_.contacts() - before);
  return body;
}

bool ContactBudget::is_exceeded(Tick tick) {
  if (may_refuse_ || tick % budget::kTicksPerCrowdCount == 0) {
    excess_crowding_ = count_excess_crowding();
    if (limits_each_body_ && world_.most_crowding() > squared(budget::kContactsOfOneBody)) {
      world_.count_crowding();
      has_crowded_body_ = world_.largest_crowd() > budget::kContactsOfOneBody;
    }
  }
  return has_crowded_body_ || excess_crowding_ > 0 || world_.contacts() > budget::kContacts;
}

std::vector<std::size_t> ContactBudget::evict(std::span<const BodyId> candidates) {
  std::vector<std::size_t> evicted;
  std::vector<bool> is_gone(candidates.size());
  const auto remove = [&](std::size_t index) {
    world_.remove(candidates[index]);
    evicted.push_back(index);
    is_gone[index] = true;
  };
  if (has_crowded_body_) {
    for (std::size_t i = 0; i < candidates.size(); ++i) {
      is_gone[i] = world_.remove_if_crowding(candidates[i], budget::kContactsOfOneBody);
      if (is_gone[i]) evicted.push_back(i);
    }
    excess_crowding_ = count_excess_crowding();
  }
  for (std::size_t i = 0; i < candidates.size() && excess_crowding_ > 0; ++i) {
    if (is_gone[i]) continue;
    const std::size_t contacts = world_.contacts_of(candidates[i]);
    if (contacts <= budget::kCrowd) continue;
    remove(i);
    // Removing a body saves the square of its contacts, and about twice that again among its neighbours.
    // Counting is slow, so it is repeated only once this estimate reaches 0.
    excess_crowding_ -= std::min(excess_crowding_, 3 * squared(contacts));
    if (excess_crowding_ == 0) excess_crowding_ = count_excess_crowding();
  }
  for (std::size_t i = 0; i < candidates.size() && world_.contacts() > budget::kContacts; ++i) {
    if (!is_gone[i] && world_.contacts_of(candidates[i]) > 0) remove(i);
  }
  return evicted;
}

std::size_t ContactBudget::count_excess_crowding() {
  if (std::min(2 * squared(world_.contacts()), world_.most_crowding()) <= budget::kCrowding) return 0;
  const std::size_t crowding = world_.count_crowding();
  return crowding - std::min(crowding, budget::kCrowding);
}

}  // namespace kerf
