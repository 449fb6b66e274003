#include "tests/fuzz/targets/png.hpp"

#include <array>

#include <zlib.h>

namespace kerf::fuzz {
namespace {

void put_big_endian(Bytes& out, std::size_t value) {
  for (const unsigned shift : {24U, 16U, 8U, 0U}) out.push_back(static_cast<std::uint8_t>(value >> shift));
}

// As one stored block, which costs no time.
Bytes zlib_stream_of(const Bytes& bytes) {
  const auto size = static_cast<std::uint16_t>(bytes.size());
  Bytes stream{0x78, 0x01, 0x01};
  write(stream, size, static_cast<std::uint16_t>(~size));
  put_bytes(stream, bytes);
  put_big_endian(stream, adler32(1, bytes.data(), size));
  return stream;
}

void write_png_chunk(Bytes& script, std::string_view type, const Bytes& data) {
  put_bytes(script, as_view(type));
  write(script, data);
}

}  // namespace

Bytes png_from(Script in) {
  Bytes png{0x89, 'P', 'N', 'G', '\r', '\n', 0x1a, '\n'};
  while (!in.done()) {
    Bytes chunk = in.bytes(4);
    const Bytes data = as_text(chunk) == "IDAT" ? zlib_stream_of(in.chunk()) : in.chunk();
    put_bytes(chunk, data);
    put_big_endian(png, data.size());
    put_bytes(png, chunk);
    put_big_endian(png, crc32(0, chunk.data(), static_cast<unsigned>(chunk.size())));
  }
  return png;
}

Bytes small_png(int colour_type, int depth, bool interlaced) {
  constexpr std::array<int, 7> kChannelsByType{1, 0, 3, 1, 2, 0, 4};
  constexpr std::array<unsigned, 8> kRows{0xf8, 0xf8, 0xdb, 0xdb, 0xdb, 0xf8, 0xf8, 0x00};
  const auto pixel_bytes = static_cast<std::size_t>(kChannelsByType.at(colour_type) * depth / 8);
  Bytes pixels;
  for (const unsigned row : kRows) {
    pixels.push_back(0);  // No filter.
    if (depth == 1) pixels.push_back(static_cast<std::uint8_t>(row));
    for (unsigned x = 0; x < 8; ++x)
      pixels.insert(pixels.end(), pixel_bytes, (row << x & 0x80U) == 0 ? 0 : 0xff);
  }
  // Whichever of these bytes starts a row of a pass is a filter, and the pixels come out solid.
  if (interlaced) pixels.assign(2 * pixels.size(), 1);

  Bytes header;
  write(header, 0, 0, 0, 8, 0, 0, 0, 8, depth, colour_type, 0, 0, interlaced);
  Bytes script;
  write_png_chunk(script, "IHDR", header);
  if (colour_type == 3) {
    write_png_chunk(script, "PLTE", {0, 0, 0, 200, 40, 40});
    write_png_chunk(script, "tRNS", {0, 255});
  }
  write_png_chunk(script, "IDAT", pixels);
  write_png_chunk(script, "IEND", {});
  return script;
}

}  // namespace kerf::fuzz
