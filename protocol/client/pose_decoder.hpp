#pragma once

#include <span>
#include <vector>

#include "protocol/codec/packed_poses.hpp"

namespace kerf {

/// Reads blocks of poses in either encoding and checks them. It keeps the views that packed ones build on.
class PoseDecoder {
 public:
  /// Starts an epoch.
  void reset(Fall fall);

  /// The poses in a block, in order of id, until the next call. None for a late block whose baseline is
  /// forgotten. Throws Malformed for one that cannot be read, or that fails its check.
  std::span<const BodyPose> read(Tick tick, const PoseBlock& block);

 private:
  bool read_packed(Tick tick, ByteView block);
  PoseView& recycled_view();

  Fall fall_;
  std::vector<PoseView> views_;  // In no order. Those older than oldest_needed_ are spare.
  Tick oldest_needed_ = 0;
  Tick newest_ = 0;
  std::vector<BodyPose> poses_;
};

}  // namespace kerf
