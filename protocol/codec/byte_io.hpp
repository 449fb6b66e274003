// Varints: seven bits a byte, low bits first, with the top bit set on all but the last byte.
#pragma once

#include <limits>
#include <stdexcept>

#include "protocol/units.hpp"

namespace kerf {

/// Bytes from a peer or a file that do not follow their format.
class Malformed : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// 0, -1, 1, -2 become 0, 1, 2, 3, so that small numbers of either sign are short.
[[nodiscard]] constexpr std::uint32_t zigzag(std::int32_t value) {
  return (static_cast<std::uint32_t>(value) << 1U) ^ static_cast<std::uint32_t>(value >> 31);
}

[[nodiscard]] constexpr std::int32_t unzigzag(std::uint32_t value) {
  return static_cast<std::int32_t>((value >> 1U) ^ (0U - (value & 1U)));
}

inline void put_varint(Bytes& out, std::size_t value) {
  for (; value >= 0x80; value >>= 7U) out.push_back(static_cast<std::uint8_t>(value | 0x80U));
  out.push_back(static_cast<std::uint8_t>(value));
}

inline void put_signed(Bytes& out, std::int32_t value) { put_varint(out, zigzag(value)); }
inline void put_bytes(Bytes& out, ByteView bytes) { out.insert(out.end(), bytes.begin(), bytes.end()); }

/// Throws Malformed when it is asked for what is not there.
class ByteReader {
 public:
  explicit ByteReader(ByteView bytes) : rest_{bytes} {}

  ByteView bytes(std::size_t count) {
    if (count > rest_.size()) throw Malformed{"a record ends early"};
    const ByteView taken = rest_.first(count);
    rest_ = rest_.subspan(count);
    return taken;
  }

  std::uint8_t byte() { return bytes(1)[0]; }

  std::uint32_t varint(std::size_t most = std::numeric_limits<std::uint32_t>::max()) {
    std::uint64_t value = 0;
    for (unsigned shift = 0; shift < 35; shift += 7) {
      const std::uint8_t next = byte();
      value |= std::uint64_t{next & 0x7fU} << shift;
      if (next < 0x80 && value <= most) return static_cast<std::uint32_t>(value);
      if (next < 0x80) break;
    }
    throw Malformed{"a number is out of range"};
  }

  std::int32_t signed_varint() { return unzigzag(varint()); }

  /// Reads a list's length. Each item takes at least a byte, so a false length cannot force a large
  /// allocation.
  std::size_t count() { return varint(rest_.size()); }

  [[nodiscard]] std::size_t left() const { return rest_.size(); }

 private:
  ByteView rest_;
};

}  // namespace kerf
