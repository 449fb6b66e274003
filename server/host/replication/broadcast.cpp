#include "server/host/replication/broadcast.hpp"

#include <algorithm>

#include "protocol/checks.hpp"
#include "protocol/codec/byte_io.hpp"
#include "protocol/codec/dense_changes.hpp"
#include "protocol/codec/message_codec.hpp"
#include "protocol/codec/packed_messages.hpp"
#include "protocol/system/prefetch.hpp"

namespace kerf::host {
namespace {

void append_changes(Bytes& records, Encoding encoding, Tick tick, const Changes& changes,
                    const KnownShapes& known) {
  switch (encoding) {
    case Encoding::kPlain:
      append_message(records, tick, changes);
      break;
    case Encoding::kPacked:
      append_packed(records, tick, changes, known);
      break;
    case Encoding::kDense:
      append_dense(records, tick, changes, known);
  }
}

}  // namespace

void append_prompts(Bytes& records, Tick tick, const Prompts& prompts, PlayerId player) {
  if (prompts.empty()) return;
  if (const Prompts part = prompts.addressed_to(player); !part.empty()) append_message(records, tick, part);
}

Broadcast::Broadcast(const Match& match, std::string match_id, const Scenery& scenery, Tick tick)
    : match_{match},
      match_id_{std::move(match_id)},
      scenery_{scenery},
      tick_{tick},
      snapshot_{Fall::of(scenery.gravity)} {
  for (const FragmentState& fragment : match.fragments()) known_.push_back(*fragment.info);
}

void Broadcast::advance(Tick tick, const TickReport* report) {
  tick_ = tick;
  changes_ = report && !report->changes.empty() ? &report->changes : nullptr;
  attachments_ = report && !report->attachments.empty() ? &report->attachments : nullptr;
  digest_ = tick % kTicksPerSecond == 0 ? std::optional{digest()} : std::nullopt;

  for (Bytes& records : records_) records.clear();
  forget_gone();
  trail_ = next_trail_;
  if (changes_) remember(*changes_);
  if (tick % kTicksPerSnapshot == 0) snapshot_.capture(tick, match_.fragments());
  prompts_.clear();
  if (report) append_prompts(prompts_, tick, report->prompts, PlayerId::kNone);
}

void Broadcast::remember(const Changes& changes) {
  for (const Birth& birth : changes.born) {
    known_.push_back(birth.fragment);
    snapshot_.note_birth(tick_, birth);
  }
  next_trail_.follow(tick_, changes);
  for (const Gone& gone : changes.gone) gone_.push_back(gone.id);
}

void Broadcast::forget_gone() {
  if (gone_.empty()) return;
  std::ranges::sort(gone_);
  const auto first = std::ranges::lower_bound(known_, gone_.front(), {}, &FragmentInfo::id);
  const auto is_gone = [this](FragmentId id) { return std::ranges::binary_search(gone_, id); };
  known_.erase(std::ranges::remove_if(first, known_.end(), is_gone, &FragmentInfo::id).begin(), known_.end());
  gone_.clear();
}

const FragmentInfo* Broadcast::find_known(FragmentId id) const {
  const auto found = std::ranges::lower_bound(known_, id, {}, &FragmentInfo::id);
  return found != known_.end() && found->id == id ? &*found : nullptr;
}

ByteView Broadcast::tick_records(Encoding encoding) {
  Bytes& records = records_[raw(encoding)];
  if (!records.empty()) return records;
  if (attachments_) append_message(records, tick_, *attachments_);
  if (changes_) {
    append_changes(records, encoding, tick_, *changes_,
                   {scenery_.models, [this](FragmentId id) { return find_known(id); }, &trail_});
  }
  if (!prompts_.empty()) put_bytes(records, prompts_);
  if (digest_) append_message(records, *digest_);
  return records;
}

Bytes Broadcast::whole_state(Encoding encoding, Epoch epoch) {
  next_trail_ = {};  // The client will know none.
  Changes state;
  for (const FragmentState& fragment : match_.fragments()) {
    state.born.push_back({*fragment.info, PlayerId::kNone, fragment.pose, fragment.velocity});
  }
  state.scores.assign(match_.scores().begin(), match_.scores().end());
  state.team_scores.assign(match_.team_scores().begin(), match_.team_scores().end());
  state.mode_state.emplace(match_.mode_state().begin(), match_.mode_state().end());

  Bytes records;
  append_message(records, Reset{epoch, match_id_, snapshot_.fall()});
  if (const Attachments all = match_.attachments(); !all.empty()) append_message(records, tick_, all);
  append_changes(records, encoding, tick_, state, {scenery_.models, [](FragmentId) { return nullptr; }});
  append_prompts(records, tick_, match_.prompts(), PlayerId::kNone);
  append_message(records, digest());
  return records;
}

// From the match itself, so that a fault in anything that was encoded shows.
Digest Broadcast::digest() const {
  std::uint32_t sum = check_of(match_.scores(), match_.team_scores());
  for (const FragmentState& fragment : match_.fragments()) sum += check_of(*fragment.info);
  return {sum};
}

void Broadcast::prefetch() const {
  os::prefetch_items(known_, gone_, records_[raw(Encoding::kPacked)], records_[raw(Encoding::kDense)]);
  if ((tick_ + 1) % kTicksPerSnapshot == 0) snapshot_.prefetch();
}

}  // namespace kerf::host
