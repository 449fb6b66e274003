// Which poses one client is sent, given what it has acknowledged. When a snapshot does not fit, the next
// block starts where the last one stopped: those bodies are the most overdue.
#pragma once

#include <memory>

#include "server/host/replication/snapshot.hpp"

namespace kerf::host {

/// It serves one epoch.
class SnapshotSender {
 public:
  [[nodiscard]] static std::unique_ptr<SnapshotSender> make(Encoding encoding);
  virtual ~SnapshotSender() = default;

  /// The block for the packet with this number, valid until the next call.
  virtual PoseBlock next(Snapshot& snapshot, std::uint64_t packet) = 0;
  /// Whether the snapshot that it last gave a block of has another.
  [[nodiscard]] virtual bool has_more() const = 0;
  /// Takes the numbers of the packets that one ack confirmed, oldest first.
  virtual void acknowledge(std::span<const std::uint64_t> packets) = 0;
  /// Whether the client is known to have seen everything come to rest.
  [[nodiscard]] virtual bool settled(const Snapshot& snapshot) const = 0;
};

}  // namespace kerf::host
