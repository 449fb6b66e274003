#pragma once

#include "server/host/replication/broadcast.hpp"

namespace kerf::host {

/// What a spectator on a perfect link would be sent, for a replay: packets of any size, with whole records.
class SpectatorStreamWriter {
 public:
  /// Starts with the welcome and the whole state.
  SpectatorStreamWriter(const Welcome& welcome, Epoch epoch, Broadcast& broadcast);

  void add(ByteView records) { records_.insert(records_.end(), records.begin(), records.end()); }
  [[nodiscard]] bool has_records() const { return !records_.empty(); }

  /// The records so far, and the tick's poses unless they were given before. Valid as write_packet says.
  [[nodiscard]] ByteView packet(Broadcast& broadcast);

 private:
  Epoch epoch_;
  std::uint16_t sequence_ = 0;
  std::uint32_t stream_at_ = 0;
  Bytes records_;
  std::shared_ptr<const SentView> baseline_;
};

}  // namespace kerf::host
