#include "server/web/connection_table.hpp"

namespace kerf {

ConnectionTable::Id ConnectionTable::add(const std::optional<Address>& group) {
  const Id id{++counter_};
  entries_[id].group = group;
  if (group) ++groups_[*group].size;
  set_idle(id, true);
  return id;
}

void ConnectionTable::set_member(Id id, std::shared_ptr<Member> member) {
  entries_.at(id).member = std::move(member);
}

void ConnectionTable::set_idle(Id id, bool idle) {
  Entry& entry = entries_.at(id);
  const std::uint64_t since = idle ? ++counter_ : 0;
  for (IdleOrder* order : {&idle_, entry.group ? &groups_.at(*entry.group).idle : nullptr}) {
    if (!order) continue;
    order->erase(entry.idle_since);
    if (idle) order->emplace(since, id);
  }
  entry.idle_since = since;
}

void ConnectionTable::remove(Id id) {
  set_idle(id, false);
  const auto node = entries_.extract(id);
  if (const auto& group = node.mapped().group; group && --groups_.at(*group).size == 0) groups_.erase(*group);
}

bool ConnectionTable::drop_longest_idle(const std::optional<Address>& group) {
  if (group && !groups_.contains(*group)) return false;
  const IdleOrder& order = group ? groups_.at(*group).idle : idle_;
  if (order.empty()) return false;
  const std::shared_ptr<Member> member = entries_.at(order.begin()->second).member;
  member->drop();
  return true;
}

std::vector<std::shared_ptr<ConnectionTable::Member>> ConnectionTable::members() const {
  std::vector<std::shared_ptr<Member>> all;
  all.reserve(entries_.size());
  for (const auto& [id, entry] : entries_) all.push_back(entry.member);
  return all;
}

std::size_t ConnectionTable::size_of(const Address& group) const {
  const auto found = groups_.find(group);
  return found == groups_.end() ? 0 : found->second.size;
}

}  // namespace kerf
