#include "protocol/pose.hpp"

#include <algorithm>
#include <cmath>

namespace kerf {
namespace {

Pose moved(const WirePose& from, double x, double y, double turn) {
  return {{(from.x + x) / kPoseStepsPerMetre, (from.y + y) / kPoseStepsPerMetre},
          (from.angle + turn) / kAngleStepsPerRadian};
}

}  // namespace

Pose from_wire(const WirePose& pose) { return moved(pose, 0, 0, 0); }

PoseTrack::PoseTrack(Tick tick, const WirePose& pose, const WireVelocity& velocity)
    : birth_velocity_{velocity} {
  ring_[0] = {tick, pose};
}

void PoseTrack::add(Tick tick, const WirePose& pose) {
  std::size_t position = size_;
  while (position > 0 && slot(position - 1).tick > tick) --position;
  if (position == 0 || slot(position - 1).tick == tick) return;
  if (size_ == kSamples) {
    first_ = static_cast<std::uint8_t>((first_ + 1U) % kSamples);
    --size_;
    --position;
  }
  for (std::size_t i = size_; i > position; --i) slot(i) = slot(i - 1);
  slot(position).tick = tick;
  slot(position).pose = pose;
  ++size_;
}

Pose PoseTrack::at(Moment moment) const {
  const Moment furthest{Moment::of(newest().tick).value + Moment::of(kMaxExtrapolation).value};
  moment = std::clamp(moment, Moment::of((*this)[0].tick), furthest);
  const auto ticks_since = [moment](const Sample& sample) {
    return static_cast<double>(moment.value - Moment::of(sample.tick).value) / Moment::kPerTick;
  };
  if (size_ == 1) {
    const double ticks = ticks_since(newest());
    return moved(newest().pose, birth_velocity_.x * ticks, birth_velocity_.y * ticks,
                 birth_velocity_.spin * ticks);
  }
  std::size_t index = size_ - 2U;
  while (index > 0 && Moment::of((*this)[index].tick) > moment) --index;
  const Sample& from = (*this)[index];
  const Sample& to = (*this)[index + 1];
  const double share = ticks_since(from) / (to.tick - from.tick);
  if (to.pose.asleep && share >= 1) return from_wire(to.pose);
  return moved(from.pose, (to.pose.x - from.pose.x) * share, (to.pose.y - from.pose.y) * share,
               turn_between(from.pose.angle, to.pose.angle) * share);
}

}  // namespace kerf
