#include "server/net/websocket_frames.hpp"

#include <gtest/gtest.h>

namespace kerf::net {
namespace {

using Kind = FrameReader::Event::Kind;

/// The code that these bytes are closed with, however they are split; 0 if they are not.
std::uint16_t close_code_of(const Bytes& bytes) {
  FrameReader reader{200};
  for (const std::uint8_t byte : bytes) {
    reader.append({&byte, 1});
    const FrameReader::Event event = reader.next();
    if (event.kind == Kind::kFault || event.kind == Kind::kClose) return event.code;
  }
  return 0;
}

TEST(FrameReader, RefusesEachBreachOfTheProtocolAsSoonAsItShows) {
  const std::vector<std::pair<Bytes, std::uint16_t>> cases{
      {{0xc2, 0x80}, 1002},                          // A reserved bit.
      {{0x83, 0x80}, 1002},                          // An unknown opcode,
      {{0x8b, 0x80}, 1002},                          // and another.
      {{0x80, 0x80}, 1002},                          // It continues nothing.
      {{0x02, 0x80, 0, 0, 0, 0, 0x82, 0x80}, 1002},  // A message within a message.
      {{0x09, 0x80}, 1002},                          // A ping in fragments,
      {{0x89, 0xfe}, 1002},                          // or a long one.
      {{0x82, 0xfe, 0, 125}, 1002},                  // A length that had a shorter form.
      {{0x82, 0xfe, 0, 200}, 0},
      {{0x82, 0xfe, 0, 201}, 1009},
      {{0x82, 0xff, 255, 255, 255, 255, 255, 255, 255, 255}, 1009},
      {{0x88, 0x81, 0, 0, 0, 0, 3}, 1002},           // Half a code.
      {{0x88, 0x82, 0, 0, 0, 0, 0x03, 0xee}, 1002},  // 1006 is never sent.
      {{0x88, 0x83, 0, 0, 0, 0, 0x03, 0xe8, 0xff}, 1007},
      {{0x88, 0x82, 0, 0, 0, 0, 0x0f, 0xa1}, 4001},
      {{0x88, 0x80, 0, 0, 0, 0}, 1000}};
  for (const auto& [bytes, code] : cases)
    EXPECT_EQ(close_code_of(bytes), code) << testing::PrintToString(bytes);
}

TEST(FrameReader, JoinsFragmentsAroundAPingAndUnmasksThem) {
  FrameReader reader{200};
  reader.append(Bytes{0x02, 0x82, 1, 2,    3,    4, 'a' ^ 1, 'b' ^ 2, 0x89, 0x80,   0,
                      0,    0,    0, 0x80, 0x81, 9, 0,       0,       0,    'c' ^ 9});
  EXPECT_EQ(reader.next().kind, Kind::kPing);
  const std::span<const std::uint8_t> message = reader.next().payload;
  EXPECT_EQ(std::string(message.begin(), message.end()), "abc");
  EXPECT_EQ(reader.next().kind, Kind::kNeedMore);
}

}  // namespace
}  // namespace kerf::net
