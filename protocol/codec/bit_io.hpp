// Bits, filling each byte from its low end, and exp-Golomb codes in them.
#pragma once

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "protocol/codec/byte_io.hpp"
#include "protocol/system/compiler.hpp"

namespace kerf {

static_assert(std::endian::native == std::endian::little, "bits are moved eight bytes at a time");

/// Writes into memory that the caller has sized, with kSlack bytes to spare.
class BitWriter {
 public:
  static constexpr std::size_t kSlack = 8;

  explicit BitWriter(std::uint8_t* out) : start_{out}, next_{out} {}

  /// At most 56 bits.
  KERF_ALWAYS_INLINE void bits(std::uint64_t value, unsigned count) {
    pending_ |= value << held_;
    held_ += count;
    std::memcpy(next_, &pending_, sizeof pending_);
    next_ += held_ / 8;
    pending_ >>= held_ & ~7U;
    held_ &= 7U;
  }

  /// With w = value + 2^order, of n + 1 bits: n - order zeros, a one, then the low n bits of w.
  /// The value is under 2^27.
  KERF_ALWAYS_INLINE void golomb(std::uint32_t value, unsigned order) {
    const std::uint64_t shifted = std::uint64_t{value} + (1U << order);
    const auto low_bits = static_cast<unsigned>(63 - std::countl_zero(shifted));
    const unsigned zeros = low_bits - order;
    bits((((shifted ^ (std::uint64_t{1} << low_bits)) << 1U) | 1U) << zeros, zeros + 1 + low_bits);
  }

  /// The same code, for any value.
  void number(std::uint32_t value, unsigned order) {
    const std::uint64_t shifted = std::uint64_t{value} + (1U << order);
    const auto low_bits = static_cast<unsigned>(63 - std::countl_zero(shifted));
    bits(std::uint64_t{1} << (low_bits - order), low_bits - order + 1);
    bits(shifted ^ (std::uint64_t{1} << low_bits), low_bits);
  }

  /// Any 32-bit number, as two codes.
  void wide(std::uint32_t value) {
    golomb(value >> 24U, 0);
    golomb(value & 0xffffffU, 1);
  }

  [[nodiscard]] std::size_t bytes() const {
    return static_cast<std::size_t>(next_ - start_) + (held_ > 0 ? 1 : 0);
  }

  /// Goes on in a copy of its memory.
  void move_to(std::uint8_t* copy) { next_ = copy + (next_ - std::exchange(start_, copy)); }

 private:
  std::uint8_t* start_;
  std::uint8_t* next_;
  std::uint64_t pending_ = 0;
  unsigned held_ = 0;
};

/// Writes over a vector, which grows as it must.
class BitAppender {
 public:
  explicit BitAppender(Bytes& bytes) : bytes_{bytes}, out_{bytes.data()} {}

  void bits(std::uint32_t value, unsigned count) { room().bits(value, count); }
  void number(std::size_t value, unsigned order) { room().number(static_cast<std::uint32_t>(value), order); }
  void byte(std::uint8_t value) { bits(value, 8); }
  void short_byte(std::uint8_t value) { number(value, 0); }
  /// Cuts the vector to what was written.
  void finish() { bytes_.resize(out_.bytes()); }

 private:
  BitWriter& room() {
    constexpr std::size_t kSpare = 16 + BitWriter::kSlack;
    if (const std::size_t used = out_.bytes(); used + kSpare > bytes_.size()) {
      bytes_.resize(2 * used + 8 * kSpare);
      out_.move_to(bytes_.data());
    }
    return out_;
  }

  Bytes& bytes_;
  BitWriter out_;
};

/// Throws Malformed when it runs out.
class BitReader {
 public:
  explicit BitReader(ByteView bytes) : bytes_{bytes} {}

  std::uint32_t bits(unsigned count) {
    const std::uint64_t value = peek() & ((std::uint64_t{1} << count) - 1);
    skip(count);
    return static_cast<std::uint32_t>(value);
  }

  std::uint32_t golomb(unsigned order) {
    const std::uint64_t ahead = peek();
    const auto zeros = static_cast<unsigned>(std::countr_zero(ahead));
    const unsigned low_bits = zeros + order;
    if (low_bits > 27) throw Malformed{"a code is too long"};
    skip(zeros + 1 + low_bits);
    const std::uint32_t top = 1U << low_bits;
    return (static_cast<std::uint32_t>(ahead >> (zeros + 1)) & (top - 1)) + top - (1U << order);
  }

  std::uint32_t wide() {
    const std::uint32_t high = golomb(0);
    return (high << 24U) + golomb(1);
  }

  /// As golomb, for any value.
  std::uint32_t number(unsigned order) {
    const auto zeros = static_cast<unsigned>(std::countr_zero(peek()));
    if (zeros + order > 32) throw Malformed{"a code is too long"};
    skip(zeros + 1);
    const std::uint64_t value = bits(zeros + order) + (std::uint64_t{1} << (zeros + order)) - (1U << order);
    if (value >> 32U != 0) throw Malformed{"a number is out of range"};
    return static_cast<std::uint32_t>(value);
  }

  std::uint8_t byte() { return static_cast<std::uint8_t>(bits(8)); }
  std::uint8_t short_byte() {
    const std::uint32_t value = number(0);
    if (value > 0xff) throw Malformed{"a number is out of range"};
    return static_cast<std::uint8_t>(value);
  }
  /// No item of a list takes under three bits, so a false length cannot force a large allocation.
  [[nodiscard]] std::size_t most_items() const { return (bytes_.size() * 8 - position_) / 3; }

  /// At least the next 57 bits, with zeros past the end.
  [[nodiscard]] std::uint64_t peek() const {
    std::uint64_t word = 0;
    const std::size_t at = position_ / 8;
    if (at + sizeof word <= bytes_.size()) {
      std::memcpy(&word, bytes_.data() + at, sizeof word);
    } else if (at < bytes_.size()) {
      std::memcpy(&word, bytes_.data() + at, bytes_.size() - at);
    }
    return word >> (position_ % 8);
  }

  void skip(unsigned count) {
    position_ += count;
    if (position_ > bytes_.size() * 8) throw Malformed{"the bits end early"};
  }

 private:
  ByteView bytes_;
  std::size_t position_ = 0;
};

}  // namespace kerf
