// A server's rooms, and a load tool's clients, do not fit the cache: each is cold again by its next turn.
// Memory that is asked for all at once comes about ten times as fast as memory that is missed line by line.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace kerf {

inline constexpr std::size_t kCacheLine = 64;

/// A hint only, so any address will do.
inline void prefetch(const void* start, std::size_t bytes) {
  const auto first = reinterpret_cast<std::uintptr_t>(start);
  for (std::uintptr_t line = first & ~(kCacheLine - 1); line < first + bytes; line += kCacheLine) {
    __builtin_prefetch(reinterpret_cast<const void*>(line));  // NOLINT(performance-no-int-to-ptr)
    asm volatile("");  // g++ deletes a loop that does nothing but prefetch.
  }
}

inline void prefetch_line(const void* place) { prefetch(place, 1); }

/// A vector's or a span's, and the place of the next.
template <typename Vector>
void prefetch_items(const Vector& items) {
  if (items.data() == nullptr) return;
  prefetch(static_cast<const void*>(items.data()), std::span{items}.size_bytes() + 1);
}

/// Where the next items will go.
template <typename Vector>
void prefetch_end(const Vector& items, std::size_t bytes) {
  if (items.data() != nullptr) prefetch(items.data() + items.size(), bytes);
}

}  // namespace kerf
