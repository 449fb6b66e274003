// Which poses one client is sent, given what it has acknowledged. When a frame does not fit, the next block
// starts where the last one stopped: those bodies are the most overdue.
#pragma once

#include <memory>

#include "kerf/server/host/frame.hpp"

namespace kerf {

/// It serves one epoch.
class PoseFeed {
 public:
  [[nodiscard]] static std::unique_ptr<PoseFeed> make(Encoding encoding);
  virtual ~PoseFeed() = default;

  /// The block for the packet with this number, valid until the next call.
  virtual PoseBlock next(Frame& frame, std::uint64_t packet) = 0;
  /// Whether the frame that it last gave a block of has another.
  [[nodiscard]] virtual bool has_more() const = 0;
  /// Those that one packet from the client told of, oldest first.
  virtual void acknowledge(std::span<const std::uint64_t> packets) = 0;
  /// Whether the client is known to have seen everything come to rest.
  [[nodiscard]] virtual bool settled(const Frame& frame) const = 0;
};

}  // namespace kerf
