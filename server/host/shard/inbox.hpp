// Datagrams and frames that wait for their room's tick. Nothing in them can act sooner, and opening them then
// brings each connection into the cache once, instead of once for each datagram and again for the tick.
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

  struct Letter {
    Room* room = nullptr;
    Connection* connection = nullptr;
    Instant arrived;
    std::uint32_t start = 0;
    std::uint32_t size = 0;
  };

  void add(Room& room, Connection& connection, ByteView bytes, Instant now) {
    letters_.push_back({&room, &connection, now, static_cast<std::uint32_t>(bytes_.size()),
                        static_cast<std::uint32_t>(bytes.size())});
    bytes_.insert(bytes_.end(), bytes.begin(), bytes.end());
  }

  [[nodiscard]] bool full() const { return bytes_.size() + letters_.size() * sizeof(Letter) > kMaxBytes; }
  [[nodiscard]] std::span<const Letter> all() const { return letters_; }
  [[nodiscard]] std::span<std::uint8_t> bytes_of(const Letter& letter) {
    return std::span{bytes_}.subspan(letter.start, letter.size);
  }

  /// Call it before letters_to. Each room's stay in the order in which they came.
  void sort_by_room() {
    std::ranges::sort(letters_, [](const Letter& a, const Letter& b) {
      return a.room == b.room ? a.start < b.start : std::less{}(a.room, b.room);
    });
  }
  [[nodiscard]] std::span<const Letter> letters_to(Room& room) const {
    return std::ranges::equal_range(letters_, &room, {}, &Letter::room);
  }

  void clear() {
    letters_.clear();
    bytes_.clear();
  }

 private:
  std::vector<Letter> letters_;
  Bytes bytes_;
};

}  // namespace kerf::host
