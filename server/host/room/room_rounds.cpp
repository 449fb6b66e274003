// A room's way through lobby, countdown, play and results, and round again.

#include "protocol/codec/message_codec.hpp"
#include "server/game/mode.hpp"
#include "server/host/room/room.hpp"

namespace kerf::host {

void Room::open_round() {
  round_ = {round_.number + 1};
  match_id_ = match_id_of(secret_, round_.number);
  interruptions_ = 0;
  leavers_.clear();
  // A replay shows its seed, so the next one must not follow from it, unless the operator wants that.
  seed_ = spec_.terms.seed ? *spec_.terms.seed + round_.number - 1 : random_number(context_.random);
  // The last ranking is taken down first, so that no client holds it under the new match's id.
  Bytes lobby;
  append_message(lobby, round_);
  for (Seat& seat : seats_.all()) {
    seat.in_match = false;
    if (seat.present) seat.session->send(lobby);
    if (seat.session) seat.session->forget_match();
  }
  stage(Match{spec_.arena, seed_});
  enter(Phase::kLobby, 0);
}

void Room::stage(Match match) {
  broadcast_.reset();
  match_ = std::move(match);
  match_->observe(context_.physics_timer);
  broadcast_.emplace(*match_, match_id_, *scenery_, tick_);
}

void Room::enter(Phase phase, Tick ends_at) {
  round_.phase = phase;
  round_.ends_at = ends_at;
  round_changed_ = true;
  changed();
}

bool Room::ready_to_start() const {
  const RoomTerms& terms = spec_.terms;
  const std::uint32_t players = seats_.connected(Role::kPlayer);
  if (draining_ || (players == 0 && spec_.visibility != Visibility::kManaged)) return false;
  if (started_) return players >= (spec_.visibility == Visibility::kManaged ? 1 : spec_.arena->min_players);
  if (start_commanded_ || (terms.deadline && tick_ >= *terms.deadline)) return true;
  if (terms.start == StartRule::kWhenReady) return players >= spec_.arena->min_players;
  return terms.start == StartRule::kWhenFull &&
         players >= (terms.roster.empty() ? spec_.arena->max_players : terms.roster.size());
}

// A public room is deserted as soon as it has no player. The others wait, as people know where to find them.
bool Room::deserted(Tick patience) const {
  return tick_ - played_at_ > (spec_.visibility == Visibility::kPublic ? 0 : patience);
}

void Room::wait_in_lobby() {
  const RoomTerms& terms = spec_.terms;
  const bool awaits_deadline = !started_ && terms.deadline;
  if (draining_ && spec_.visibility == Visibility::kPublic) {
    close(GoodbyeReason::kDraining, "the server is shutting down");
  } else if (!ready_to_start()) {
    const Tick ends_at = awaits_deadline && !draining_ ? *terms.deadline : 0;
    if (round_.ends_at != ends_at) enter(Phase::kLobby, ends_at);
    const Tick patience = started_ ? std::min(terms.patience, kSeatWaitTicks) : terms.patience;
    if (!awaits_deadline && tick_ - occupied_at_ > patience) close(GoodbyeReason::kRoomClosed, "it is empty");
  } else if (start_commanded_ || (!started_ && terms.start != StartRule::kWhenReady) ||
             (round_.ends_at != 0 && tick_ >= round_.ends_at)) {
    const Tick ends_at = tick_ + std::max<Tick>(ticks_in(spec_.arena->countdown_seconds), 1);
    enter(Phase::kCountdown, ends_at + ends_at % kTicksPerSnapshot);
  } else if (const Tick ends_at = tick_ + ticks_in(spec_.arena->lobby_seconds);
             round_.ends_at == 0 || ends_at < round_.ends_at) {
    enter(Phase::kLobby, ends_at);
  }
}

void Room::count_down() {
  // An operator's start stands, whoever comes: a no-show gets a result too.
  if (draining_ || (spec_.visibility != Visibility::kManaged && seats_.connected(Role::kPlayer) == 0)) {
    enter(Phase::kLobby, 0);
    return;
  }
  if (tick_ < round_.ends_at) return;
  started_ = true;
  start_commanded_ = false;
  start_ = played_at_ = tick_;
  started_at_ = context_.date();
  enter(Phase::kPlay, start_ + match_->last_tick());
  note(LogLevel::kInfo, "round " + std::to_string(round_.number) + " started: match " + match_id_);
}

const TickReport& Room::play() {
  for (Seat& seat : seats_.all()) {
    if (!seat.plays() || !seat.claimed || seat.in_match) continue;
    seat.in_match = true;
    inputs_.joins.push_back({seat.player, seat.holder.team});
  }
  const TickReport& report = match_->step(inputs_);
  journal_.recorder()->tick(inputs_, report.strokes, match_->hash());
  inputs_.leaves.clear();
  inputs_.joins.clear();
  inputs_.messages.clear();
  inputs_.strokes.clear();
  return report;
}

void Room::finish_round() {
  const std::vector<StrokeReport> abandoned = match_->abandon_waiting();
  for (const StrokeReport& stroke : abandoned) answer(stroke);
  journal_.recorder()->abandon(abandoned);
  store_result(match_->finished() ? Ending::kFinished : Ending::kAbandoned, "");
  ended_at_ = tick_;
  enter(Phase::kResults, 0);
}

// Players see the ranking once it is on the disk, or else with the word that it is not.
void Room::await_storage() {
  constexpr Tick kStoragePatience = 3 * kTicksPerSecond;
  Storage storage = journal_.result_storage();
  if (storage == Storage::kPending && tick_ - ended_at_ > kStoragePatience) storage = Storage::kFailed;
  if (storage == round_.storage) return;
  round_.storage = storage;
  round_.ranking = match_->ranking();
  enter(Phase::kResults,
        round_.ends_at != 0 ? round_.ends_at : tick_ + ticks_in(spec_.arena->results_seconds));
}

void Room::show_results() {
  if (round_.storage != Storage::kStored) await_storage();
  if (round_.storage == Storage::kPending) return;
  // Even with no pause for results, the ranking must have time to arrive before a goodbye.
  const bool last =
      round_.number == spec_.terms.rounds || (draining_ && spec_.visibility == Visibility::kPublic);
  if (!seats_.all().empty() && tick_ < round_.ends_at + (last ? kTicksPerSecond : 0)) return;
  if (round_.number == spec_.terms.rounds) {
    close(GoodbyeReason::kFinished, "the last round is over");
  } else {
    open_round();
  }
}

}  // namespace kerf::host
