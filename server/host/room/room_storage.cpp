// A room as it is stored: its replay's segments, its checkpoints and results, and the way back from them.
#include <algorithm>

#include "protocol/codec/message_codec.hpp"
#include "server/base/build.hpp"
#include "server/game/mode.hpp"
#include "server/host/room/room.hpp"

namespace kerf::host {
namespace {

// Players notice a crash only when their connection times out. The clock waits for the first of them.
constexpr Tick kResumePauseTicks = 2 * kSilenceTimeout.count() * kTicksPerSecond;

Seats seats_from(const RoomCheckpoint& saved) {
  std::vector<Seat> seats;
  seats.reserve(saved.seats.size());
  for (const SavedSeat& seat : saved.seats) {
    seats.push_back({.player = seat.player,
                     .nonce = seat.nonce,
                     .holder = {seat.role, seat.name, seat.account, seat.team},
                     .colour = seat.colour,
                     .claimed = seat.claimed,
                     .in_match = seat.in_match,
                     .waits_until = saved.tick + kSeatWaitTicks});
  }
  return {std::move(seats), saved.last_player};
}

}  // namespace

RoomSpec spec_of(const RoomCheckpoint& saved) {
  return {saved.key, saved.id, saved.arena, saved.visibility, saved.invite, saved.terms};
}

Room::Room(const RecoveredRoom& resumption, RoomContext& context)
    : Room{spec_of(resumption.checkpoint), resumption.checkpoint.secret, context} {
  const RoomCheckpoint& saved = resumption.checkpoint;
  seats_ = seats_from(saved);
  tick_ = occupied_at_ = played_at_ = checkpoint_at_ = saved.tick;
  started_ = saved.started;
  start_commanded_ = saved.start_commanded;
  pause_ = seats_.all().empty() ? 0 : kResumePauseTicks;
  if (resumption.result) {
    resume_after(*resumption.result);
  } else {
    resume_round(saved);
  }
  note(LogLevel::kInfo, "room resumed in " + spec_.arena->name + ", round " + std::to_string(round_.number));
}

void Room::resume_round(const RoomCheckpoint& saved) {
  round_ = {saved.round, saved.phase, saved.ends_at};
  match_id_ = saved.match;
  seed_ = saved.seed;
  if (saved.state.empty()) {
    stage(Match{spec_.arena, seed_});
    // A result that was stored has since been taken away. Its round is not played again.
    if (saved.phase == Phase::kResults)
      round_ = {saved.round, saved.phase, saved.ends_at, saved.ranking, Storage::kStored};
    return;
  }
  start_ = saved.start;
  started_at_ = saved.started_at;
  interruptions_ = saved.interruptions + 1;
  leavers_ = saved.leavers;
  stage(Match::restore(spec_.arena, saved.state));
  for (const Score& score : match_->scores()) {
    if (seats_.find(score.player) == nullptr) inputs_.leaves.push_back(score.player);
  }
  begin_segment(saved.state);
  checkpoint();
}

void Room::resume_after(const MatchResult& result) {
  started_ = true;
  start_commanded_ = false;
  match_id_ = result.match;
  seed_ = result.seed;
  stage(Match{spec_.arena, seed_});
  round_ = {.number = result.round, .storage = Storage::kStored};
  for (const Placing& place : result.ranking) {
    if (!place.left) round_.ranking.push_back({place.player, place.team, place.points, place.rank});
  }
  enter(Phase::kResults, tick_ + ticks_in(spec_.arena->results_seconds));
}

void Room::begin_segment(ByteView state) {
  SpectatorStreamWriter stream{{spec_.id, PlayerId::kNone, Role::kSpectator, scenery_},
                               Epoch{static_cast<std::uint8_t>(interruptions_ + 1)},
                               *broadcast_};
  Bytes notices;
  append_message(notices, seats_.roster());
  append_message(notices, round_);
  stream.add(notices);
  journal_.begin({match_id_, spec_.id, round_.number, seed_, std::string{build_name()}, context_.date(),
                  start_, fingerprint(spec_.arena->mode)},
                 state, std::move(stream));
  for (const Seat& seat : seats_.all()) {
    if (seat.claimed) record_arrival(seat);
  }
  journal_.end_tick(*broadcast_, true);
}

void Room::record_arrival(const Seat& seat) {
  ReplayRecorder* recorder = journal_.recorder();
  if (recorder == nullptr || !seat.plays()) return;
  recorder->name(seat.player, seat.holder.name, seat.holder.account);
  if (seat.present) recorder->connect(seat.player);
}

// A checkpoint is taken once a second, and sooner when a seat or the phase has changed. It is taken at a
// snapshot, so that the spectator's stream is as far along as the inputs.
void Room::keep_stored(Instant now) {
  constexpr Tick kLeastTicksApart = 6;
  const Tick age = tick_ - checkpoint_at_;
  if (tick_ % kTicksPerSnapshot != 0 || age < (unsaved_change_ ? kLeastTicksApart : kTicksPerSecond)) return;
  if (!journal_.disk_is_behind() && journal_.may_checkpoint()) {
    checkpoint();
    return;
  }
  if (age % kTicksPerSecond >= kTicksPerSnapshot) return;
  journal_.hold();
  context_.stats.checkpoints_skipped.add();
  if (journal_.disk_is_behind() && age > 2 * kTicksPerSecond && now >= context_.quiet_about_disk_until) {
    context_.quiet_about_disk_until = now + std::chrono::seconds{10};
    note(LogLevel::kWarning, "checkpoints are not being stored: the disk is too slow");
  }
}

void Room::checkpoint() {
  checkpoint_at_ = tick_;
  unsaved_change_ = false;
  RoomCheckpoint room{spec_.key,        spec_.id,       spec_.visibility, spec_.invite,
                      secret_,          spec_.terms,    spec_.arena,      started_,
                      start_commanded_, tick_,          start_,           round_.number,
                      round_.phase,     round_.ends_at, round_.ranking,   round_.storage,
                      match_id_,        seed_,          started_at_,      interruptions_};
  if (round_.phase == Phase::kPlay) room.state = match_->save();
  room.seats.reserve(seats_.all().size());
  for (const Seat& seat : seats_.all()) {
    const SeatRequest& holder = seat.holder;
    room.seats.push_back({seat.player, seat.nonce, holder.role, holder.name, holder.account, holder.team,
                          seat.colour, seat.claimed, seat.in_match});
  }
  room.last_player = seats_.last();
  room.leavers = leavers_;
  journal_.checkpoint(std::move(room));
}

void Room::suspend() {
  if (closed_) return;
  if (seats_.all().empty() && spec_.visibility == Visibility::kPublic) {
    close(GoodbyeReason::kDraining, "the server is shutting down");
    return;
  }
  journal_.end_tick(*broadcast_, true);
  if (journal_.may_checkpoint()) checkpoint();
  shut(GoodbyeReason::kRestarting, "the server is restarting, and your seat is kept");
}

void Room::store_result(Ending ending, const std::string& message) {
  MatchResult result{.match = match_id_,
                     .room = spec_.id,
                     .arena = spec_.arena->name,
                     .mode = spec_.arena->mode,
                     .round = round_.number,
                     .seed = seed_,
                     .started_at = started_at_,
                     .ended_at = context_.date(),
                     .ticks = broadcast_->tick() - start_,
                     .cuts = match_->cuts(),
                     .ending = ending,
                     .message = message,
                     .interruptions = interruptions_,
                     .build = std::string{build_name()},
                     .metadata = spec_.terms.metadata,
                     .is_public = spec_.visibility == Visibility::kPublic};
  // After an error, the match stands halfway through a tick.
  if (ending != Ending::kError) {
    result.team_scores.assign(match_->team_scores().begin(), match_->team_scores().end());
    result.ranking = placings();
    Bytes last;
    append_message(last, Round{round_.number, Phase::kResults, tick_, match_->ranking(), Storage::kStored});
    journal_.show(last);
  }
  journal_.end_tick(*broadcast_, true);
  journal_.finish(spec_.key, std::move(result), spec_.arena);
  context_.stats.matches.add();
  note(LogLevel::kInfo, "round " + std::to_string(round_.number) + " ended (" + std::string{name_of(ending)} +
                            "): match " + match_id_);
}

std::vector<Placing> Room::placings() {
  std::vector<Placing> places;
  for (const Standing& standing : match_->ranking()) {
    Placing& place =
        places.emplace_back(Placing{standing.player, {}, {}, standing.team, standing.points, standing.rank});
    // One who left after the last step is still in the match.
    const auto leaver = std::ranges::find(leavers_, standing.player, &Leaver::player);
    if (const Seat* seat = seats_.find(standing.player)) {
      place.name = seat->holder.name;
      place.account = seat->holder.account;
    } else if (leaver != leavers_.end()) {
      place.name = leaver->name;
      place.account = leaver->account;
      leavers_.erase(leaver);
    }
  }
  for (const Leaver& leaver : leavers_) {
    places.push_back({leaver.player, leaver.name, leaver.account, leaver.team, leaver.points, 0, true});
  }
  return places;
}

}  // namespace kerf::host
