#include "server/host/replication/spectator_stream_writer.hpp"

#include <limits>

#include "protocol/codec/message_codec.hpp"

namespace kerf::host {

SpectatorStreamWriter::SpectatorStreamWriter(const Welcome& welcome, Epoch epoch, Broadcast& broadcast)
    : epoch_{epoch} {
  append_message(records_, welcome);
  add(broadcast.whole_state(Encoding::kPacked, epoch));
}

ByteView SpectatorStreamWriter::packet(Broadcast& broadcast) {
  Packet packet{
      .sequence = sequence_++, .tick = broadcast.tick(), .stream_at = stream_at_, .stream = records_};
  Snapshot* snapshot = broadcast.snapshot();
  if (snapshot && (!baseline_ || baseline_->view.tick != snapshot->tick())) {
    const PackedBlock& block =
        snapshot->packed(baseline_, FragmentId::kNone, std::numeric_limits<std::size_t>::max());
    packet.poses = {epoch_, block.check, block.bytes};
    baseline_ = block.view;
  }
  const ByteView bytes = write_packet(packet);
  stream_at_ += static_cast<std::uint32_t>(records_.size());
  records_.clear();
  return bytes;
}

}  // namespace kerf::host
