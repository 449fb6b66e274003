#include "server/agones/room_counter.hpp"

#include <algorithm>
#include <utility>

namespace kerf::agones {
namespace {

void drop_expired(std::deque<Instant>& deadlines, Instant now) {
  while (!deadlines.empty() && deadlines.front() <= now) deadlines.pop_front();
}

}  // namespace

RoomCounter::RoomCounter(Duration allocation_time, std::size_t max_rooms)
    : allocation_time_{allocation_time}, max_rooms_{max_rooms} {}

void RoomCounter::note_rooms(std::size_t open, std::uint64_t opened, Instant now) {
  open_ = open;
  for (; opened_ < opened; ++opened_) {
    if (!pending_allocations_.empty()) {
      pending_allocations_.pop_front();
    } else if (early_rooms_.size() < max_rooms_) {
      early_rooms_.push_back(now + kSettleTime);
    }
  }
  drop_expired(pending_allocations_, now);
}

void RoomCounter::note_reading(Counter counter, Instant now) {
  may_write_ = !has_written_ || counter == expected_ || now >= settled_at_;
  if (!may_write_) return;

  // If there was no recent allocation, a surplus after a write only shows that the write was lost.
  const bool may_be_allocations = !std::exchange(has_written_, false) || allocated_at_ >= read_at_;
  std::int64_t surplus = may_be_allocations ? counter.count - expected_.count : 0;
  for (; surplus > 0 && !early_rooms_.empty(); --surplus) early_rooms_.pop_front();
  for (; surplus > 0 && pending_allocations_.size() < max_rooms_; --surplus)
    pending_allocations_.push_back(now + allocation_time_);
  drop_expired(early_rooms_, now);

  declared_capacity_ = has_set_capacity_ ? std::max(declared_capacity_, counter.capacity) : counter.capacity;
  expected_ = counter;
  read_at_ = now;
}

std::optional<Call> RoomCounter::next_write(bool takes_rooms) {
  if (!std::exchange(may_write_, false)) return std::nullopt;
  const std::int64_t taken = static_cast<std::int64_t>(open_) + std::ssize(pending_allocations_);
  const std::int64_t most = std::min(declared_capacity_, static_cast<std::int64_t>(max_rooms_));
  const std::int64_t capacity = takes_rooms ? most : std::min(most, taken);
  const std::int64_t count =
      std::min(capacity, std::clamp(expected_.count, taken - std::ssize(early_rooms_), taken));
  if (Counter{count, capacity} == expected_) return std::nullopt;

  has_written_ = true;
  // In the order that keeps the count within the capacity.
  if (count != expected_.count && count <= expected_.capacity)
    return Call{Call::Kind::kAddRooms, count - std::exchange(expected_.count, count)};
  has_set_capacity_ = true;
  expected_.capacity = capacity;
  return Call{Call::Kind::kSetRoomCapacity, capacity};
}

}  // namespace kerf::agones
