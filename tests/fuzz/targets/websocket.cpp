// WebSocket framing: any bytes give the same messages however they are split, and none is over the limit.
#include <tuple>

#include "server/net/websocket_frames.hpp"
#include "tests/fuzz/targets/script.hpp"

namespace kerf::fuzz {
namespace {

using FrameEventKind = net::FrameReader::Event::Kind;
using FrameEvents = std::vector<std::tuple<FrameEventKind, Bytes, std::uint16_t>>;

FrameEvents frame_events_in(ByteView bytes, std::size_t bytes_per_read) {
  constexpr std::size_t kMaxMessageBytes = 300;
  net::FrameReader reader{kMaxMessageBytes};
  FrameEvents events;
  for (Script in{bytes}; !in.done();) {
    reader.append(in.bytes(bytes_per_read));
    for (auto event = reader.next(); event.kind != FrameEventKind::kNeedMore; event = reader.next()) {
      require(event.payload.size() <= kMaxMessageBytes, "a message keeps to the limit");
      events.emplace_back(event.kind, copied(event.payload), event.code);
      if (event.code != 0) return events;
    }
  }
  return events;
}

bool run_websocket(ByteView input) {
  const FrameEvents events = frame_events_in(input, input.size());
  require(events == frame_events_in(input, 1) && events == frame_events_in(input, 7),
          "reads may end anywhere");
  return events.size() > 2;
}

std::vector<Bytes> websocket_seeds() {
  return {{0x82, 0x81, 1,    2,    3, 4, 5, 0x02, 0x81, 0,    0,    0, 0, 6, 0x89, 0x80, 0,    0,
           0,    0,    0x80, 0x81, 0, 0, 0, 0,    7,    0x88, 0x83, 0, 0, 0, 0,    3,    0xe8, 'a'}};
}

}  // namespace

Target websocket_target() { return {"websocket", run_websocket, websocket_seeds}; }

}  // namespace kerf::fuzz
