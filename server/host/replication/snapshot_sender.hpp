// Which poses one client is sent, given what it has acknowledged. When a snapshot does not fit, the next
// block starts where the last one stopped: those bodies are the most overdue.
#pragma once

#include <memory>

#include "server/host/replication/snapshot.hpp"

namespace kerf::host {

/// Offsets in the client's stream.
struct StreamProgress {
  std::uint64_t queued = 0;   // The end of this tick's records.
  std::uint64_t arrived = 0;  // The client will have all before this when it reads the next packet.
};

/// It serves one epoch.
class SnapshotSender {
 public:
  static constexpr std::size_t kHeadBytes = 64;  // What is read of each, for every snapshot.

  /// On a reliable transport, whatever is sent arrives, in order.
  [[nodiscard]] static std::unique_ptr<SnapshotSender> make(Encoding encoding, bool is_reliable);
  virtual ~SnapshotSender() = default;

  /// The block for the packet with this number, valid until the next call.
  virtual PoseBlock next(Snapshot& snapshot, std::uint64_t packet, StreamProgress stream) = 0;
  /// Whether the snapshot that it last gave a block of has another.
  [[nodiscard]] virtual bool has_more() const = 0;
  /// Takes the numbers of the packets that one ack confirmed, oldest first.
  virtual void acknowledge(std::span<const std::uint64_t> packets) = 0;
  /// Whether the client is known to have seen everything come to rest.
  [[nodiscard]] virtual bool settled(const Snapshot& snapshot) const = 0;
};

}  // namespace kerf::host
