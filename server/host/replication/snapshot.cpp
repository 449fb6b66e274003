#include "server/host/replication/snapshot.hpp"

#include <algorithm>

#include "protocol/checks.hpp"

namespace kerf::host {
namespace {

bool same_view(const SentView* a, const SentView* b) {
  return a == b ||
         (a != nullptr && b != nullptr && a->view.tick == b->view.tick && a->ancestors == b->ancestors &&
          std::min(a->whole_blocks, b->whole_blocks) == SentView::kDeterminingBlocks);
}

}  // namespace

void Snapshot::capture(Tick tick, std::span<const FragmentState> fragments) {
  tick_ = tick;
  for (std::size_t i = 0; i < block_count_; ++i) blocks_[i].baseline = blocks_[i].view = nullptr;
  block_count_ = 0;

  bodies_.swap(previous_bodies_);
  still_since_.swap(previous_still_since_);
  bodies_.resize(fragments.size());
  still_since_.resize(fragments.size());
  if (bodies_.size() != previous_bodies_.size()) last_change_ = tick;
  check_ = 0;
  std::size_t old = 0;
  for (std::size_t i = 0; i < fragments.size(); ++i) {
    BodyPose& body = bodies_[i];
    body.id = fragments[i].info->id;
    body.pose = fragments[i].pose;
    while (old < previous_bodies_.size() && previous_bodies_[old].id < body.id) ++old;
    const bool still = old < previous_bodies_.size() && previous_bodies_[old].id == body.id &&
                       previous_bodies_[old].pose == body.pose;
    if (!still) last_change_ = tick;
    still_since_[i] = still ? previous_still_since_[old] : tick;
    check_ += check_of(body.id, body.pose);
  }
}

const PackedBlock& Snapshot::packed(const std::shared_ptr<const SentView>& baseline, FragmentId from,
                                    std::size_t capacity) {
  for (std::size_t i = 0; i < block_count_; ++i) {
    const PackedBlock& made = blocks_[i];
    const bool whole = made.view->whole_blocks > 0;
    if (made.from == from && same_view(made.baseline.get(), baseline.get()) &&
        made.bytes.size() <= capacity && (whole || capacity == kPacketCapacity)) {
      return made;
    }
  }

  if (block_count_ == blocks_.size()) blocks_.emplace_back();
  PackedBlock& block = blocks_[block_count_++];
  const std::shared_ptr<SentView> sent = spare_view();
  const std::span<const BodyPose> run = encode_poses(tick_, bodies_, baseline ? &baseline->view : nullptr,
                                                     fall_, from, capacity, block.bytes, sent->view);
  const auto end = static_cast<std::size_t>(run.data() + run.size() - bodies_.data());
  const bool whole = run.size() == bodies_.size() && sent->view.entries.size() == run.size();
  const int before = baseline ? baseline->whole_blocks : SentView::kDeterminingBlocks;
  sent->whole_blocks = whole ? std::min(before + 1, SentView::kDeterminingBlocks) : 0;
  sent->ancestors = {baseline ? baseline->view.tick : 0, baseline ? baseline->ancestors[0] : 0};

  block.baseline = baseline;
  block.from = from;
  block.check = check_of_run(run);
  // It resumes just past the last body told, so that gone ones before the next are dropped from the view.
  block.resume_at =
      end < bodies_.size() && end > 0 ? FragmentId{raw(bodies_[end - 1].id) + 1} : FragmentId::kNone;
  block.view = sent;
  return block;
}

std::shared_ptr<SentView> Snapshot::spare_view() {
  for (std::size_t tried = 0; tried < views_.size(); ++tried) {
    next_view_ = (next_view_ + 1) % views_.size();
    if (views_[next_view_].use_count() == 1) return views_[next_view_];
  }
  return views_.emplace_back(std::make_shared<SentView>());
}

std::uint16_t Snapshot::check_of_run(std::span<const BodyPose> run) const {
  if (run.size() == bodies_.size()) return static_cast<std::uint16_t>(check_);
  std::uint32_t sum = 0;
  for (const BodyPose& body : run) sum += check_of(body.id, body.pose);
  return static_cast<std::uint16_t>(sum);
}

}  // namespace kerf::host
