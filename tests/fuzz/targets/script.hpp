// A fuzzer's input as a run of choices, numbers and chunks; and how a target says that a property is broken.
#pragma once

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <random>

#include "server/replay/framing.hpp"
#include "tests/fuzz/targets/target.hpp"

namespace kerf::fuzz {

/// Aborts unless the property holds. An exception would not do, since the code under test catches them.
inline void require(bool holds, std::string_view property) {
  if (holds) return;
  std::fprintf(stderr, "broken property: %.*s\n", static_cast<int>(property.size()),
               std::string{property}.c_str());
  std::abort();
}

/// The copy has no spare capacity, so that AddressSanitizer sees a read past its end.
inline Bytes copied(ByteView bytes) { return {bytes.begin(), bytes.end()}; }

/// Where a random line of a text starts, and its size.
inline std::pair<std::size_t, std::size_t> line_around(std::string_view text, std::minstd_rand& rng) {
  const std::size_t begin = text.rfind('\n', rng() % text.size()) + 1;
  return {begin, std::min(text.find('\n', begin), text.size()) - begin};
}

/// Reads choices from any bytes. Past their end, it reads zeros.
class Script {
 public:
  explicit Script(ByteView input) : rest_{input} {}

  [[nodiscard]] bool done() const { return rest_.empty(); }

  Bytes bytes(std::size_t count) {
    const ByteView taken = rest_.first(std::min(count, rest_.size()));
    rest_ = rest_.subspan(taken.size());
    return copied(taken);
  }

  template <typename Number>
  Number number() {
    Number value{};
    const std::size_t size = std::min(sizeof value, rest_.size());
    if (size > 0) std::memcpy(&value, rest_.data(), size);
    rest_ = rest_.subspan(size);
    return value;
  }

  std::uint8_t byte() { return number<std::uint8_t>(); }
  std::size_t below(std::size_t end) { return byte() % end; }
  bool flag() { return below(2) == 1; }
  /// Picks a value of an enum whose last member is kCount.
  template <typename Enum>
  Enum choice() {
    return static_cast<Enum>(below(raw(Enum::kCount)));
  }
  /// Reads a length of two bytes, and then that many bytes.
  Bytes chunk() { return bytes(number<std::uint16_t>()); }
  Bytes rest() { return bytes(rest_.size()); }

 private:
  ByteView rest_;
};

/// Appends to a seed. A Bytes goes in as a chunk, a number at its own width, and an int as one byte.
template <typename... Items>
void write(Bytes& seed, const Items&... items) {
  const auto write_one = [&]<typename Item>(const Item& item) {
    if constexpr (std::is_same_v<Item, Bytes>) {
      put_word(seed, static_cast<std::uint16_t>(item.size()));
      put_bytes(seed, item);
    } else if constexpr (std::is_same_v<Item, int> || sizeof(Item) == 1) {
      seed.push_back(static_cast<std::uint8_t>(item));
    } else {
      put_word(seed, item);
    }
  };
  (write_one(items), ...);
}

}  // namespace kerf::fuzz
