// Poses in the packed encoding. A block turns one view, its baseline, into the next: both ends hold the
// same table of bodies, predict each from it in integers, and send only what the prediction missed.
#pragma once

#include <span>
#include <vector>

#include "protocol/codec/packet.hpp"

namespace kerf {

inline constexpr Tick kMaxBaselineAge = 120;  // Two seconds. A client need keep no older view.

/// What both ends know of one body.
struct ViewEntry {
  FragmentId id{};
  Tick tick = 0;  // The tick of the last block that covered it.
  WirePose pose;
  std::int32_t moved_x = 0;  // How far it went in the `span` ticks before that.
  std::int32_t moved_y = 0;
  std::int16_t turned = 0;
  std::uint8_t span = 0;            // 0 if its motion is not known.
  bool falling = false;             // Whether gravity explained its last move better than a straight line.
  std::uint8_t position_order = 0;  // The exp-Golomb orders that suit its next residuals.
  std::uint8_t turn_order = 0;
};

struct PoseView {
  Tick tick = 0;
  std::vector<ViewEntry> entries;  // In order of id.
};

/// Codes `bodies` (in order of id, as they are at `tick`) against `baseline`, which may be null. It starts at
/// the id `from`, and stops early rather than pass `max_bytes` bytes. Fills `block`, and `view` with what the
/// client will hold. Returns the bodies that the block covers.
std::span<const BodyPose> encode_poses(Tick tick, std::span<const BodyPose> bodies, const PoseView* baseline,
                                       Fall fall, FragmentId from, std::size_t max_bytes, Bytes& block,
                                       PoseView& view);

/// How many ticks older than the block its baseline is; 0 if it has none. Throws Malformed.
[[nodiscard]] Tick baseline_age(ByteView block);

/// Fills `view`. The entries whose tick is `tick` are those that the block covers. Throws Malformed.
void decode_poses(Tick tick, ByteView block, const PoseView* baseline, Fall fall, PoseView& view);

}  // namespace kerf
