// Fixed-width numbers, checksums, and the sixteen bytes that every binary file here starts with.
#pragma once

#include "protocol/codec/byte_io.hpp"
#include "server/replay/stored.hpp"

namespace kerf {

/// Little-endian, as is the next.
template <typename Word>
void put_word(Bytes& out, Word value) {
  for (std::size_t i = 0; i < sizeof(Word); ++i) out.push_back(static_cast<std::uint8_t>(value >> (8 * i)));
}

template <typename Word>
[[nodiscard]] Word read_word(ByteReader& reader) {
  Word value = 0;
  const ByteView bytes = reader.bytes(sizeof(Word));
  for (std::size_t i = 0; i < sizeof(Word); ++i) value |= Word{bytes[i]} << (8 * i);
  return value;
}

[[nodiscard]] inline ByteView as_view(std::string_view text) {
  return {reinterpret_cast<const std::uint8_t*>(text.data()), text.size()};
}

[[nodiscard]] inline std::string as_text(ByteView bytes) { return {bytes.begin(), bytes.end()}; }

/// Its length, then its bytes.
inline void put_sized(Bytes& out, ByteView bytes) {
  put_varint(out, bytes.size());
  put_bytes(out, bytes);
}

[[nodiscard]] inline ByteView read_sized(ByteReader& reader) { return reader.bytes(reader.count()); }

/// XXH3, 64 bits.
[[nodiscard]] std::uint64_t checksum_of(ByteView bytes, std::uint64_t seed = 0);

[[nodiscard]] std::string hexadecimal(std::uint64_t value);

struct FileFormat {
  static constexpr std::size_t kPreambleBytes = 16;

  std::string_view magic;  // Eight letters.
  std::uint32_t version = 0;
  std::string_view name;

  /// The magic, the version and a checksum of the two, which tells a flipped byte from a newer format.
  [[nodiscard]] Bytes preamble() const;
  /// Throws BadFile unless `file` starts with the preamble of this version or an older one.
  void check(ByteView file) const;
};

}  // namespace kerf
