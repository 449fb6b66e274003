// Datagrams and WebSocket frames that wait for their room's tick. Nothing in them can act sooner, and reading
// them then brings each connection into the cache once, instead of once for each datagram and again for the
// tick.
#pragma once

#include <algorithm>
#include <functional>
#include <span>
#include <vector>

#include "protocol/units.hpp"

namespace kerf::host {

class Connection;
class Room;

class Inbox {
 public:
  /// Past this, its owner reads it at once. So a flood takes no memory, and pushes out nothing.
  static constexpr std::size_t kMaxBytes = 128 * 1024;

  struct Entry {
    Room* room = nullptr;
    Connection* connection = nullptr;
    Instant arrived;
    std::uint32_t start = 0;
    std::uint32_t size = 0;
  };

  void add(Room& room, Connection& connection, ByteView bytes, Instant now) {
    entries_.push_back({&room, &connection, now, static_cast<std::uint32_t>(bytes_.size()),
                        static_cast<std::uint32_t>(bytes.size())});
    bytes_.insert(bytes_.end(), bytes.begin(), bytes.end());
  }

  [[nodiscard]] bool full() const { return bytes_.size() + entries_.size() * sizeof(Entry) > kMaxBytes; }
  [[nodiscard]] std::span<const Entry> all() const { return entries_; }
  [[nodiscard]] std::span<std::uint8_t> bytes_of(const Entry& entry) {
    return std::span{bytes_}.subspan(entry.start, entry.size);
  }

  /// Call it before entries_for. Each room's entries stay in the order in which they came.
  void sort_by_room() {
    std::ranges::sort(entries_, [](const Entry& a, const Entry& b) {
      return a.room == b.room ? a.start < b.start : std::less{}(a.room, b.room);
    });
  }
  [[nodiscard]] std::span<const Entry> entries_for(Room& room) const {
    return std::ranges::equal_range(entries_, &room, {}, &Entry::room);
  }

  void clear() {
    entries_.clear();
    bytes_.clear();
  }

 private:
  std::vector<Entry> entries_;
  Bytes bytes_;
};

}  // namespace kerf::host
