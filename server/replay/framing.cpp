#include "server/replay/framing.hpp"

#include <xxhash.h>

namespace kerf {

std::uint64_t checksum_of(ByteView bytes, std::uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

std::string hexadecimal(std::uint64_t value) {
  std::string text(16, '0');
  for (std::size_t i = text.size(); i-- > 0; value >>= 4U) text[i] = "0123456789abcdef"[value & 0xfU];
  return text;
}

Bytes FileFormat::preamble() const {
  Bytes bytes{magic.begin(), magic.end()};
  put_word(bytes, version);
  put_word(bytes, static_cast<std::uint32_t>(checksum_of(bytes)));
  return bytes;
}

void FileFormat::check(ByteView file) const {
  using Kind = BadFile::Kind;
  const std::string foreign = "not a kerf " + std::string{name};
  if (file.empty()) throw BadFile{Kind::kCutOff, foreign + ": it is empty"};
  const bool named = magic.starts_with(as_text(file.first(std::min(file.size(), magic.size()))));
  if (file.size() < kPreambleBytes) {
    if (named) throw BadFile{Kind::kCutOff, "cut off in its first 16 bytes"};
    throw BadFile{Kind::kForeign, foreign};
  }

  ByteReader reader{file.subspan(magic.size())};
  const auto found = read_word<std::uint32_t>(reader);
  const bool sound = std::ranges::equal(ByteView{FileFormat{magic, found}.preamble()}.subspan(magic.size()),
                                        file.subspan(magic.size(), kPreambleBytes - magic.size()));
  if (!named && !sound) throw BadFile{Kind::kForeign, foreign};
  if (!named || !sound || found == 0) throw BadFile{Kind::kDamaged, "damaged in its first 16 bytes"};
  if (found > version) {
    throw BadFile{Kind::kNewer, "in a newer format: version " + std::to_string(found) +
                                    ", and this build reads up to " + std::to_string(version)};
  }
}

}  // namespace kerf
