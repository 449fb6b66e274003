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
  if (!block.dense.empty() || !block.packed.empty()) {
    if (!(block.dense.empty() ? read_packed(tick, block.packed) : read_dense(tick, block.dense))) return {};
    poses = poses_;
  }
  std::uint32_t sum = 0;
  for (const BodyPose& body : poses) sum += check_of(body.id, body.pose);
  if (!block.passes_check(sum)) throw Malformed{"poses fail their check"};
  if (!block.dense.empty()) {
    add_newborn(tick);
    poses = poses_;
  }
  if (std::vector<BodyPose>* kept = block.is_brief ? archive_.place_for(tick) : nullptr) {
    kept->assign(poses.begin(), poses.end());
    newest_reference_ = std::max(newest_reference_, tick);
  }
  return poses;
}

bool PoseDecoder::read_dense(Tick tick, ByteView block) {
  const std::optional<References> references = archive_.references(tick, reference_ages(block));
  if (!references && tick < newest_reference_) return false;
  if (!references) throw Malformed{"a reference is unknown"};
  decode_dense_poses(block, *references, fall_, poses_, newborn_);
  return true;
}

void PoseDecoder::add_newborn(Tick tick) {
  // It also keeps a tick that is sent again and again from piling up.
  std::erase_if(unresolved_,
                [&](const auto& each) { return each.first == tick || archive_.find(each.first) == nullptr; });
  for (const NewbornPose& pose : newborn_) {
    if (const BirthLog::Entry* birth = births_.find(pose.id)) {
      poses_.push_back(birth->resolve(pose, tick, fall_));
    } else {
      unresolved_.emplace_back(tick, pose);
    }
  }
}

void PoseDecoder::note_birth(Tick tick, const Birth& birth, PoseTrack& track) {
  const BirthLog::Entry& entry = births_.add(tick, birth);
  for (const auto& [pose_tick, pose] : unresolved_) {
    if (pose.id != entry.id || archive_.find(pose_tick) == nullptr) continue;
    std::vector<BodyPose>& bodies = *archive_.place_for(pose_tick);
    if (!bodies.empty() && bodies.back().id >= pose.id) continue;
    track.add(pose_tick, bodies.emplace_back(entry.resolve(pose, pose_tick, fall_)).pose);
  }
  std::erase_if(unresolved_, [&](const auto& each) { return each.second.id <= entry.id; });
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
