#include "server/host/replication/snapshot.hpp"

#include <algorithm>
#include <utility>

#include "protocol/checks.hpp"
#include "protocol/system/prefetch.hpp"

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
  block_count_ = dense_count_ = 0;

  std::vector<BodyPose>& bodies = *archive_.place_for(tick);
  bodies.resize(fragments.size());
  check_ = 0;
  for (std::size_t i = 0; i < fragments.size(); ++i) {
    bodies[i].id = fragments[i].id;
    bodies[i].pose = fragments[i].pose;
    check_ += check_of(fragments[i].id, fragments[i].pose);
  }
  const std::span<const BodyPose> previous = std::exchange(bodies_, bodies);
  if (!std::ranges::equal(previous, bodies_)) last_change_ = tick;
  if (tracks_stillness_) track_stillness(previous);
}

// Ids only rise, so a body never moves to a later place in the list.
void Snapshot::track_stillness(std::span<const BodyPose> previous) {
  still_since_.resize(std::max(previous.size(), bodies_.size()));
  std::size_t old = 0;
  for (std::size_t i = 0; i < bodies_.size(); ++i) {
    while (old < previous.size() && previous[old].id < bodies_[i].id) ++old;
    still_since_[i] = old < previous.size() && previous[old] == bodies_[i] ? still_since_[old] : tick_;
  }
  still_since_.resize(bodies_.size());
}

std::span<const Tick> Snapshot::still_since() {
  if (!std::exchange(tracks_stillness_, true)) still_since_.assign(bodies_.size(), tick_);
  return still_since_;
}

PoseBlock Snapshot::dense(const ReferenceAges& ages) {
  for (const DenseBlock& made : std::span{dense_blocks_}.first(dense_count_)) {
    if (made.ages == ages) return {.check = made.check, .dense = made.bytes};
  }
  const std::optional<References> references = archive_.references(tick_, ages);
  if (!references) return {};
  if (dense_count_ == dense_blocks_.size()) dense_blocks_.emplace_back();
  DenseBlock& block = dense_blocks_[dense_count_++];
  block.ages = ages;
  const std::size_t older = encode_dense_poses(tick_, bodies_, *references, births_, fall_, block.bytes);
  // A client may not know the newborn's poses yet, so they are checked only once they are referred to.
  block.check = static_cast<std::uint16_t>(check_ - check_of_run(bodies_.subspan(older)));
  return {.check = block.check, .dense = block.bytes};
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

void Snapshot::prefetch() const {
  const Tick next = tick_ + kTicksPerSnapshot;
  const auto prefetch_age = [&](Tick age) {
    if (const std::vector<BodyPose>* bodies = archive_.find(next - age)) os::prefetch_items(*bodies);
  };
  // The last snapshot, the one whose memory is used again, and those that the last blocks built on.
  prefetch_age(kTicksPerSnapshot);
  prefetch_age(kMaxReferenceAge + kTicksPerSnapshot);
  if (dense_count_ > 0) std::ranges::for_each(dense_blocks_.front().ages, prefetch_age);
  for (const auto& view : std::span{views_}.first(std::min<std::size_t>(views_.size(), 3)))
    os::prefetch_items(view->view.entries);
}

}  // namespace kerf::host
