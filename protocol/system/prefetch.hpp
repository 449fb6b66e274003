// A worker's rooms do not fit the CPU's cache, so a tick mostly waits for memory. Asking at once for all that
// it will read lets those waits overlap. These are only hints, so the memory may be gone.
#pragma once

#include <cstddef>
#include <cstdint>

namespace kerf::os {

inline void prefetch([[maybe_unused]] const void* start, [[maybe_unused]] std::size_t bytes) {
#ifndef _MSC_VER
  constexpr std::uintptr_t kCacheLineBytes = 64;
  const auto first = reinterpret_cast<std::uintptr_t>(start);
  for (std::uintptr_t line = first & ~(kCacheLineBytes - 1); line < first + bytes; line += kCacheLineBytes) {
    __builtin_prefetch(reinterpret_cast<const void*>(line));  // NOLINT(performance-no-int-to-ptr)
    asm volatile("");  // g++ deletes a loop that does nothing but prefetch.
  }
#endif
}

template <typename Object>
void prefetch(const Object* object) {
  prefetch(object, sizeof(Object));
}

/// The members of an object from `first` up to `end`, which is left out.
inline void prefetch_until(const void* first, const void* end) {
  prefetch(first, static_cast<std::size_t>(static_cast<const char*>(end) - static_cast<const char*>(first)));
}

/// The items of each vector, and the place of its next.
template <typename... Vectors>
void prefetch_items(const Vectors&... vectors) {
  (prefetch(static_cast<const void*>(vectors.data()),
            vectors.data() == nullptr ? 0 : (vectors.size() + 1) * sizeof(*vectors.data())),
   ...);
}

/// Only the place of its next bytes.
template <typename Vector>
void prefetch_end(const Vector& bytes, std::size_t count) {
  prefetch(bytes.data() + bytes.size(), count);
}

}  // namespace kerf::os
