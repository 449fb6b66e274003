#include "protocol/client/pose_decoder.hpp"

#include <algorithm>

#include "protocol/checks.hpp"
#include "protocol/codec/byte_io.hpp"

namespace kerf {

void PoseDecoder::reset(Fall fall) {
  *this = {};
  fall_ = fall;
}

std::span<const BodyPose> PoseDecoder::read(Tick tick, const PoseBlock& block) {
  std::span<const BodyPose> poses = block.plain;
  if (!block.packed.empty()) {
    if (!read_packed(tick, block.packed)) return {};
    poses = poses_;
  }
  std::uint32_t sum = 0;
  for (const BodyPose& body : poses) sum += check_of(body.id, body.pose);
  if (static_cast<std::uint16_t>(sum) != block.check) throw Malformed{"poses fail their check"};
  return poses;
}

bool PoseDecoder::read_packed(Tick tick, ByteView block) {
  const Tick age = baseline_age(block);
  if (age > std::min(tick, kMaxBaselineAge)) throw Malformed{"a baseline is too old"};
  const auto has_view = [this](Tick of) {
    return std::ranges::find(views_, of, &PoseView::tick) != views_.end();
  };
  // The server builds on the newest block acknowledged, so a late block can be skipped.
  if (tick <= newest_ && (tick - age < oldest_needed_ || has_view(tick))) return false;
  if (age > 0 && (tick - age < oldest_needed_ || !has_view(tick - age)))
    throw Malformed{"a baseline is unknown"};

  newest_ = std::max(newest_, tick);
  PoseView& view = recycled_view();
  const PoseView* baseline = age > 0 ? &*std::ranges::find(views_, tick - age, &PoseView::tick) : nullptr;
  decode_poses(tick, block, baseline, fall_, view);
  // A block in flight may still build on a view a little older than this one's baseline.
  constexpr Tick kReorderTicks = 6;
  const Tick unneeded_age = age > 0 ? age + kReorderTicks : kMaxBaselineAge;
  oldest_needed_ = std::max(oldest_needed_, tick - std::min(tick, unneeded_age));

  poses_.clear();
  for (const ViewEntry& entry : view.entries) {
    if (entry.tick != tick) continue;
    BodyPose& body = poses_.emplace_back();
    body.id = entry.id;
    body.pose = entry.pose;
  }
  return true;
}

PoseView& PoseDecoder::recycled_view() {
  const auto spare =
      std::ranges::find_if(views_, [this](const PoseView& view) { return view.tick < oldest_needed_; });
  if (spare != views_.end()) return *spare;
  // No real tick, so that the new view is not taken for a baseline.
  return views_.emplace_back(PoseView{std::numeric_limits<Tick>::max()});
}

}  // namespace kerf
