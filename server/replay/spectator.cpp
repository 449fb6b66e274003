#include "server/replay/spectator.hpp"

#include "protocol/codec/message_codec.hpp"
#include "protocol/codec/packet.hpp"

namespace kerf {

std::optional<ServerMessage> read_stream_message(ByteReader& records, const KnownShapes& known) {
  const std::uint32_t prefix = records.varint();
  const ByteView body = records.bytes(prefix / 2);
  return prefix % 2 == 1 ? read_packed(body, known) : read_server_message(body);
}

Tick Spectator::read(ByteView packet, const std::function<void(const ServerMessage&)>& see) {
  const std::optional<Packet> read = read_packet(packet);
  if (!read) throw Malformed{"it has something that is no packet"};
  for (ByteReader records{read->stream}; records.left() > 0;) {
    std::optional<ServerMessage> message = read_stream_message(records, known());
    if (!message) continue;
    see(*message);
    mirror_.apply(std::move(*message));
  }
  mirror_.read(read->tick, read->poses);
  mirror_.advance(Moment::of(read->tick));
  if (!mirror_.in_step() || mirror_.counts().desyncs > 0) throw Malformed{"it fails its own checks"};
  return read->tick;
}

KnownShapes Spectator::known() const {
  const std::shared_ptr<const Scenery>& scenery = mirror_.welcome().scenery;
  return {scenery ? std::span{scenery->models} : std::span<const Model>{}, [this](FragmentId id) {
            const MirrorFragment* fragment = mirror_.find(id);
            return fragment && fragment->alive() ? &fragment->info : nullptr;
          }};
}

}  // namespace kerf
