#pragma once

#include <span>
#include <utility>
#include <vector>

#include "protocol/codec/dense_poses.hpp"
#include "protocol/codec/packed_poses.hpp"

namespace kerf {

/// Reads blocks of poses in any encoding and checks them. It keeps what later blocks build on.
class PoseDecoder {
 public:
  /// Starts an epoch.
  void reset(Fall fall);

  /// Call it for each birth of the epoch, in order. It adds the body's poses that came earlier to its track.
  /// Throws Malformed.
  void note_birth(Tick tick, const Birth& birth, PoseTrack& track);

  /// The poses in a block, in order of id, until the next call. None for a late block whose baseline is
  /// forgotten, and in a dense block none for a body whose birth has not come. Throws Malformed for one that
  /// cannot be read, or that fails its check.
  std::span<const BodyPose> read(Tick tick, const PoseBlock& block);

 private:
  bool read_packed(Tick tick, ByteView block);
  bool read_dense(Tick tick, ByteView block);
  void add_newborn(Tick tick);
  PoseView& recycled_view();

  Fall fall_;
  std::vector<PoseView> views_;  // In no order. Those older than oldest_needed_ are spare.
  Tick oldest_needed_ = 0;
  Tick newest_ = 0;
  // A late block may become a reference until it is kMaxReferenceAge old, and its own are up to twice that.
  PoseArchive<kMaxReferenceAge + 2> archive_;
  Tick newest_reference_ = 0;
  BirthLog births_{3 * kMaxReferenceAge};
  std::vector<NewbornPose> newborn_;                      // Of the last block.
  std::vector<std::pair<Tick, NewbornPose>> unresolved_;  // They join the archive when their births come.
  std::vector<BodyPose> poses_;
};

}  // namespace kerf
