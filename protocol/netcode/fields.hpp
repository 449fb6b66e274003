// Little-endian fields of netcode's fixed layouts. The caller has checked the buffer's size.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>

#include "protocol/units.hpp"

namespace kerf::netcode {

class FieldWriter {
 public:
  explicit FieldWriter(std::span<std::uint8_t> out) : rest_{out} {}

  /// Writes integers and runs of bytes, in the order given.
  template <typename... Fields>
  void put(const Fields&... fields) {
    (put_one(fields), ...);
  }
  [[nodiscard]] std::span<std::uint8_t> rest() const { return rest_; }

 private:
  template <std::integral Integer>
  void put_one(Integer value) {
    const auto bits = static_cast<std::uint64_t>(value);
    for (std::size_t i = 0; i < sizeof value; ++i) rest_[i] = static_cast<std::uint8_t>(bits >> (8 * i));
    rest_ = rest_.subspan(sizeof value);
  }
  void put_one(ByteView bytes) {
    std::copy_n(bytes.data(), bytes.size(), rest_.data());
    rest_ = rest_.subspan(bytes.size());
  }

  std::span<std::uint8_t> rest_;
};

class FieldReader {
 public:
  explicit FieldReader(ByteView in) : rest_{in} {}

  /// Reads integers and arrays of bytes, in the order given.
  template <typename... Fields>
  void get(Fields&... fields) {
    (get_one(fields), ...);
  }
  ByteView take(std::size_t size) {
    const ByteView taken = rest_.first(size);
    rest_ = rest_.subspan(size);
    return taken;
  }
  std::uint64_t take_integer(std::size_t size) {
    const ByteView bytes = take(size);
    std::uint64_t bits = 0;
    for (std::size_t i = 0; i < size; ++i) bits |= std::uint64_t{bytes[i]} << (8 * i);
    return bits;
  }
  [[nodiscard]] ByteView rest() const { return rest_; }

 private:
  template <std::integral Integer>
  void get_one(Integer& value) {
    value = static_cast<Integer>(take_integer(sizeof value));
  }
  template <std::size_t Size>
  void get_one(std::array<std::uint8_t, Size>& bytes) {
    std::ranges::copy(take(Size), bytes.begin());
  }

  ByteView rest_;
};

}  // namespace kerf::netcode
