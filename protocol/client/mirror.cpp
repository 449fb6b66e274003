#include "protocol/client/mirror.hpp"

#include <algorithm>
#include <utility>

#include "protocol/checks.hpp"
#include "protocol/client/pose_decoder.hpp"
#include "protocol/codec/byte_io.hpp"
#include "protocol/codec/message_codec.hpp"
#include "protocol/codec/packed_messages.hpp"
#include "protocol/codec/record.hpp"

namespace kerf {
namespace {

constexpr std::size_t kMaxEarlyPoses = 8 * kMaxFragments;
// A game that stops drawing still receives changes. The mirror keeps only this many ticks of them undrawn.
constexpr Tick kMaxUnshownTicks = 2 * kTicksPerSecond;

template <typename Item, typename Key>
void upsert(std::vector<Item>& items, const Item& item, Key key) {
  const auto position = std::ranges::lower_bound(items, item.*key, {}, key);
  if (position != items.end() && (*position).*key == item.*key) {
    *position = item;
  } else {
    items.insert(position, item);
  }
}

}  // namespace

Mirror::Mirror() : decoder_{std::make_unique<PoseDecoder>()} {}
Mirror::Mirror(Mirror&&) noexcept = default;
Mirror& Mirror::operator=(Mirror&&) noexcept = default;
Mirror::~Mirror() = default;

std::optional<ServerMessage> Mirror::read(const Record& record) {
  const KnownShapes known{welcome_.scenery ? std::span{welcome_.scenery->models} : std::span<const Model>{},
                          [this](FragmentId id) {
                            const MirrorFragment* fragment = find(id);
                            return fragment && fragment->alive() ? &fragment->info : nullptr;
                          },
                          &trail_};
  std::optional<ServerMessage> message;
  try {
    message = record.packed ? read_packed(record.body, known) : read_server_message(record.body);
  } catch (const Malformed&) {
    desync();
  }
  if (!message || std::holds_alternative<Hello>(*message) || std::holds_alternative<StrokeResult>(*message) ||
      std::holds_alternative<Denial>(*message)) {
    return message;
  }
  apply(std::move(*message));
  return std::nullopt;
}

void Mirror::apply(ServerMessage message) {
  if (auto* changes = std::get_if<Changes>(&message)) {
    take(std::move(*changes));
  } else if (const auto* digest = std::get_if<Digest>(&message)) {
    take(*digest);
  } else if (auto* attachments = std::get_if<Attachments>(&message)) {
    take(std::move(*attachments));
  } else if (auto* reset = std::get_if<Reset>(&message)) {
    take(std::move(*reset));
  } else if (auto* welcome = std::get_if<Welcome>(&message)) {
    take(std::move(*welcome));
  } else if (const auto* prompts = std::get_if<Prompts>(&message)) {
    take(*prompts);
  } else if (auto* roster = std::get_if<Roster>(&message)) {
    roster_ = std::move(*roster);
  } else if (auto* round = std::get_if<Round>(&message)) {
    round_ = std::move(*round);
  } else if (auto* parts = std::get_if<Parts>(&message); parts && find(parts->fragment)) {
    fragments_[index_of(parts->fragment)]->parts = std::move(parts->polygons);
  }
}

// The fragments of one arena must never be drawn with the models of the next.
void Mirror::take(Welcome welcome) {
  welcome_ = std::move(welcome);
  take(Reset{reset_});
  due_.clear();
  state_ = State::kEmpty;
}

void Mirror::take(const Prompts& prompts) {
  if (state_ != State::kAwaitingState && state_ != State::kInStep) return;
  prompts_.apply(prompts);
  if (prompts_.prompts.size() > 2 * kMaxPrompts) desync();
  for (const SoundCue& cue : prompts.sounds) {
    if (waiting_sounds_.size() == kMaxUnshownTicks) waiting_sounds_.pop_front();
    waiting_sounds_.emplace_back(prompts.tick, cue.name);
  }
}

void Mirror::take(Reset reset) {
  state_ = State::kAwaitingState;
  reset_ = std::move(reset);
  scores_.clear();
  team_scores_.clear();
  mode_state_.clear();
  fragments_.clear();
  order_.clear();
  ids_.clear();
  departures_.clear();
  alive_checks_ = 0;
  newest_id_ = {};
  early_.clear();
  trail_ = {};
  decoder_->reset(reset_.fall);
  newest_poses_.reset();
  waiting_.clear();
  joints_.clear();
  awaited_anchors_.clear();
  waiting_joints_.clear();
  prompts_ = {};
  waiting_sounds_.clear();
}

void Mirror::take(Attachments attachments) {
  if (state_ != State::kAwaitingState && state_ != State::kInStep) return;
  awaited_anchors_ = std::exchange(attachments.anchors, {});
  if (state_ == State::kAwaitingState) {
    show(attachments);
    return;
  }
  waiting_joints_.push_back(std::move(attachments));
  if (waiting_joints_.size() <= kMaxUnshownTicks) return;
  show(waiting_joints_.front());
  waiting_joints_.pop_front();
}

void Mirror::show(const Attachments& attachments) {
  for (const JointGone& gone : attachments.gone) {
    const auto found = std::ranges::find(joints_, gone.id, &JointInfo::id);
    if (found == joints_.end()) continue;
    if (lost_joints_.size() < kMaxJoints) lost_joints_.push_back({gone, posed(*found)});
    joints_.erase(found);
  }
  for (const JointInfo& joint : attachments.joints) {
    if (joints_.size() > kMaxJoints) {
      desync();
      return;
    }
    upsert(joints_, joint, &JointInfo::id);
  }
}

bool Mirror::is_leaving(JointId id) const {
  return std::ranges::any_of(waiting_joints_, [id](const Attachments& attachments) {
    return std::ranges::count(attachments.gone, id, &JointGone::id) > 0;
  });
}

std::optional<PosedJoint> Mirror::posed(const JointInfo& joint, Moment moment,
                                        std::pair<Vec2, Vec2> offsets) const {
  const auto placement_of = [&](const JointEnd& end, Vec2 offset) -> std::optional<Placement> {
    if (end.fragment == FragmentId::kNone) return Placement{{}, {}};
    const MirrorFragment* fragment = find(end.fragment);
    if (fragment == nullptr) return std::nullopt;
    const Pose pose = fragment->track.at(moment);
    return Placement{{pose.position + offset, pose.angle}, fragment->info.centre};
  };
  const std::optional<Placement> a = placement_of(joint.a, offsets.first);
  const std::optional<Placement> b = placement_of(joint.b, offsets.second);
  if (!a || !b || !welcome_.scenery) return std::nullopt;
  return pose_joint(joint, *a, *b, welcome_.scenery->gravity);
}

void Mirror::take(Changes changes) {
  if (state_ != State::kAwaitingState && state_ != State::kInStep) return;
  for (const Birth& birth : changes.born) take_birth(birth, changes.tick);
  if (desynced()) return;
  awaited_anchors_.clear();
  early_.erase(early_.begin(), std::ranges::upper_bound(early_, newest_id_, {}, &EarlyPose::id));
  for (const Gone& gone : changes.gone) {
    const std::size_t index = index_of(gone.id);
    if (index == fragments_.size() || !fragments_[index]->alive()) {
      desync();
      return;
    }
    fragments_[index]->gone = changes.tick;
    departures_.emplace_back(changes.tick, gone.id);
    alive_checks_ -= fragments_[index]->check;
  }
  take_scores(changes);
  trail_.follow(changes.tick, changes);

  if (state_ == State::kAwaitingState) {
    state_ = State::kInStep;
    return;
  }
  if (changes.tick > moment_.tick() + 2 * kMaxUnshownTicks)
    advance(Moment::of(changes.tick - kMaxUnshownTicks));
  waiting_.push_back(std::move(changes));
}

void Mirror::take_birth(const Birth& birth, Tick tick) {
  const FragmentId id = birth.fragment.id;
  if (id <= newest_id_) {
    desync();
    return;
  }
  newest_id_ = id;
  auto fragment = std::make_unique<MirrorFragment>(
      MirrorFragment{birth.fragment, birth.cut_by, state_ == State::kAwaitingState ? 0 : tick,
                     MirrorFragment::kAlive, PoseTrack{tick, birth.pose, birth.velocity}});
  const auto early = std::ranges::lower_bound(early_, id, {}, &EarlyPose::id);
  if (early != early_.end() && early->id == id) fragment->track.add(early->sample.tick, early->sample.pose);
  try {
    decoder_->note_birth(tick, birth, fragment->track);
  } catch (const Malformed&) {
    desync();
  }
  if (birth.fragment.anchored) {
    const auto own = std::ranges::find(awaited_anchors_, id, &Anchors::fragment);
    if (own != awaited_anchors_.end()) {
      fragment->anchors = std::make_shared<const std::vector<Point>>(std::move(own->points));
    } else if (const MirrorFragment* parent = find(birth.fragment.parent)) {
      fragment->anchors = parent->anchors;
    }
  }
  fragment->check = check_of(fragment->info);
  alive_checks_ += fragment->check;
  ids_.push_back(id);
  order_.push_back(fragment.get());
  fragments_.push_back(std::move(fragment));
}

void Mirror::take_scores(Changes& changes) {
  for (const PlayerId player : changes.left) {
    std::erase_if(scores_, [player](const Score& score) { return score.player == player; });
  }
  for (const Score& score : changes.scores) upsert(scores_, score, &Score::player);
  for (const TeamScore& score : changes.team_scores) upsert(team_scores_, score, &TeamScore::team);
  if (changes.mode_state) mode_state_ = *changes.mode_state;
}

void Mirror::take(Digest digest) {
  if (state_ != State::kInStep) return;
  ++counts_.digests_checked;
  if (digest.value != this->digest()) desync();
}

Mirror::PoseUpdate Mirror::read(Tick tick, const PoseBlock& poses) {
  PoseUpdate update;
  if (poses.empty() || !poses.is_of(reset_.epoch) || state_ == State::kEmpty || desynced()) return update;
  std::span<const BodyPose> bodies;
  try {
    bodies = decoder_->read(tick, poses);
  } catch (const Malformed&) {
    desync();
    return update;
  }

  std::size_t moving = 0;
  std::size_t next = 0;
  for (const BodyPose& body : bodies) {
    while (next < ids_.size() && ids_[next] < body.id) ++next;
    if (next < ids_.size() && ids_[next] == body.id) {
      PoseTrack& track = fragments_[next]->track;
      moving += track.newest().pose == body.pose ? 0 : 1;
      track.add(tick, body.pose);
    } else if (body.id > newest_id_) {
      keep_early_pose(body.id, tick, body.pose);
    }
  }
  if (poses.to != FragmentId::kNone) hold_unlisted(tick, poses);

  update.motion = moving > 0;
  counts_.moving_bodies += moving;
  if (!newest_poses_ || tick > *newest_poses_) {
    update.follows = std::exchange(newest_poses_, tick);
    ++counts_.pose_blocks;
    counts_.bodies += ids_.size() - departures_.size();
  }
  return update;
}

void Mirror::keep_early_pose(FragmentId id, Tick tick, const WirePose& pose) {
  const auto known = std::ranges::lower_bound(early_, id, {}, &EarlyPose::id);
  if (known != early_.end() && known->id == id) {
    if (tick > known->sample.tick) known->sample = {tick, pose};
  } else if (early_.size() < kMaxEarlyPoses) {
    early_.insert(known, {id, {tick, pose}});
  }
}

// A fragment that a plain block leaves out has not moved, unless it is gone and its Gone is still in flight.
void Mirror::hold_unlisted(Tick tick, const PoseBlock& poses) {
  for (const auto& fragment : fragments_) {
    const PoseTrack::Sample newest = fragment->track.newest();
    if (fragment->alive() && fragment->info.id >= poses.from && fragment->info.id <= poses.to &&
        newest.tick < tick) {
      fragment->track.add(tick, newest.pose);
    }
  }
}

void Mirror::advance(Moment moment) {
  moment_ = std::max(moment_, moment);
  const Tick tick = moment_.tick();
  due_.clear();
  for (; !waiting_.empty() && waiting_.front().tick <= tick; waiting_.pop_front()) {
    due_.push_back(std::move(waiting_.front()));
  }
  due_sounds_.clear();
  for (; !waiting_sounds_.empty() && waiting_sounds_.front().first <= tick; waiting_sounds_.pop_front()) {
    due_sounds_.push_back(std::move(waiting_sounds_.front().second));
  }
  lost_joints_.clear();
  for (; !waiting_joints_.empty() && waiting_joints_.front().tick <= tick; waiting_joints_.pop_front()) {
    show(waiting_joints_.front());
  }

  const auto is_past = [tick](const auto& departure) { return departure.first <= tick; };
  if (std::ranges::none_of(departures_, is_past)) return;
  for (const auto& departure : departures_) {
    if (is_past(departure)) fragments_[index_of(departure.second)].reset();
  }
  std::erase_if(departures_, is_past);
  std::size_t kept = 0;
  for (std::size_t i = 0; i < fragments_.size(); ++i) {
    if (!fragments_[i]) continue;
    order_[kept] = order_[i];
    ids_[kept] = ids_[i];
    fragments_[kept++].swap(fragments_[i]);
  }
  fragments_.resize(kept);
  order_.resize(kept);
  ids_.resize(kept);
}

const MirrorFragment* Mirror::find(FragmentId id) const {
  const std::size_t index = index_of(id);
  return index < order_.size() ? order_[index] : nullptr;
}

std::size_t Mirror::index_of(FragmentId id) const {
  const auto found = std::ranges::lower_bound(ids_, id);
  return found != ids_.end() && *found == id ? found - ids_.begin() : ids_.size();
}

std::uint32_t Mirror::digest() const { return check_of(scores_, team_scores_) + alive_checks_; }

void Mirror::desync() {
  if (std::exchange(state_, State::kDesynced) != State::kDesynced) ++counts_.desyncs;
}

}  // namespace kerf
