#include "server/host/replication/broadcast.hpp"

#include <algorithm>

#include "protocol/checks.hpp"
#include "protocol/codec/message_codec.hpp"
#include "protocol/codec/packed_messages.hpp"

namespace kerf::host {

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
  if (tick % kTicksPerSnapshot == 0) snapshot_.capture(tick, match_.fragments());

  plain_.clear();
  packed_.clear();
  if (attachments_) append_message(packed_, tick, *attachments_);
  if (changes_) {
    const auto find = [this](FragmentId id) {
      const auto found = std::ranges::lower_bound(known_, id, {}, &FragmentInfo::id);
      return found != known_.end() && found->id == id ? &*found : nullptr;
    };
    append_packed(packed_, tick, *changes_, {scenery_.models, find});
    remember(*changes_);
  }
  prompts_.clear();
  if (report) append_prompts(prompts_, tick, report->prompts, PlayerId::kNone);
  packed_.insert(packed_.end(), prompts_.begin(), prompts_.end());
  if (digest_) append_message(packed_, *digest_);
}

void Broadcast::remember(const Changes& changes) {
  for (const Birth& birth : changes.born) known_.push_back(birth.fragment);
  if (changes.gone.empty()) return;
  for (const Gone& gone : changes.gone) {
    const auto found = std::ranges::lower_bound(known_, gone.id, {}, &FragmentInfo::id);
    if (found != known_.end() && found->id == gone.id) found->shape = nullptr;
  }
  std::erase_if(known_, [](const FragmentInfo& info) { return !info.shape; });
}

ByteView Broadcast::tick_records(Encoding encoding) {
  if (encoding == Encoding::kPacked) return packed_;
  if (plain_.empty()) {
    if (attachments_) append_message(plain_, tick_, *attachments_);
    if (changes_) append_message(plain_, tick_, *changes_);
    plain_.insert(plain_.end(), prompts_.begin(), prompts_.end());
    if (digest_) append_message(plain_, *digest_);
  }
  return plain_;
}

Bytes Broadcast::whole_state(Encoding encoding, Epoch epoch) const {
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
  if (encoding == Encoding::kPacked) {
    append_packed(records, tick_, state, {scenery_.models, [](FragmentId) { return nullptr; }});
  } else {
    append_message(records, tick_, state);
  }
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

}  // namespace kerf::host
