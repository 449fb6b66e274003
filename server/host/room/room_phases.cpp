// A room's phases: lobby, countdown, play and results, and then the next round.
#include <algorithm>

#include "protocol/codec/message_codec.hpp"
#include "protocol/system/prefetch.hpp"
#include "server/game/arena_check.hpp"
#include "server/game/arena_views.hpp"
#include "server/game/mode.hpp"
#include "server/game/simulation/shortened_text.hpp"
#include "server/host/room/lobby.hpp"
#include "server/host/room/room.hpp"
#include "server/host/room/round_result.hpp"

namespace kerf::host {
namespace {

// Players notice a crash only when their connection times out, and must then join again.
constexpr Tick kMaxPauseTicks = 2 * kSilenceTimeout.count() * kTicksPerSecond;

RoomSecret new_secret(const RandomSource& random) {
  RoomSecret secret{};
  random(secret);
  return secret;
}

}  // namespace

Room::Room(RoomSpec spec, RoundState state, Seats seats, const RoomSecret& secret, RoomContext& context,
           ArenaOffer offer)
    : context_{context},
      offer_{std::move(offer)},
      spec_{std::move(spec)},
      state_{std::move(state)},
      seats_{std::move(seats)},
      storage_{context, spec_, state_, seats_, secret},
      scenery_{std::make_shared<const Scenery>(scenery_of(*spec_.arena))},
      input_queue_{spec_.arena->limits} {}

Room::Room(RoomSpec spec, RoomContext& context, ArenaOffer offer)
    : Room{std::move(spec), {}, {}, new_secret(context.random), context, std::move(offer)} {
  open_round();
  log(LogLevel::kInfo, "room opened in " + spec_.arena->name);
}

Room::Room(const RecoveredRoom& recovered, RoomContext& context, ArenaOffer offer)
    : Room{recovered.checkpoint.spec(),
           recovered.checkpoint.round_state(),
           Seats{recovered.checkpoint},
           recovered.checkpoint.secret,
           context,
           std::move(offer)} {
  pause_for_awaited();
  if (recovered.result) {
    resume_after(*recovered.result);
  } else {
    resume_round(recovered.checkpoint.state);
  }
  end_pause_if_due();
  if (state_.phase == Phase::kPlay) storage_.checkpoint(*match_, *broadcast_);
  log(LogLevel::kInfo, "room resumed in " + spec_.arena->name + ", round " + std::to_string(state_.round));
}

void Room::open_round() {
  if (!state_.next.empty()) {
    const std::shared_ptr<const Arena> next = offer_.arenas ? offer_.arenas->find(state_.next) : nullptr;
    if (!next)
      throw std::invalid_argument{"the next level, \"" + state_.next +
                                  "\", is not among this server's arenas"};
    if (next->name != spec_.arena->name) arena_change_ = {next};
  }
  restarts_ = stops_ = false;
  state_ = {.tick = state_.tick,
            .started = state_.started,
            .start_commanded = state_.start_commanded,
            .round = state_.round + 1,
            .handed_on = state_.hand_on};
  state_.match = storage_.match_id();
  // A replay shows its seed, so the next one must not follow from it, unless the operator wants that.
  state_.seed = spec_.terms.seed ? *spec_.terms.seed + state_.round - 1 : random_number(context_.random);
  // The last ranking is taken down first, so that no client holds it under the new match's id.
  Bytes lobby;
  append_message(lobby, announced_round());
  for (Seat& seat : seats_.all()) {
    seat.in_match = false;
    if (seat.present) seat.session->send(lobby);
    if (seat.session) seat.session->forget_match();
  }
  prepare_round();
}

// Sets up the match of a round that has not begun, and waits for it in the lobby.
void Room::prepare_round() {
  if (arena_change_ && !arena_change_->arena) {
    close(GoodbyeReason::kRoomClosed, "this server no longer has the room's arena");
    return;
  }
  if (arena_change_) change_arena();
  set_match(new_match());
  enter(Phase::kLobby, 0);
}

Match Room::new_match() const {
  return {spec_.arena,
          state_.seed,
          kNewestSimulation,
          {Value::parse(spec_.terms.data), Value::parse(state_.handed_on)}};
}

// A client gets the scenery only with a welcome. One that cannot take a further one is told to rejoin, as
// after a restart.
void Room::change_arena() {
  spec_.arena = std::exchange(arena_change_, std::nullopt)->arena;
  broadcast_.reset();
  scenery_ = std::make_shared<const Scenery>(scenery_of(*spec_.arena));
  input_queue_ = InputQueue{spec_.arena->limits};
  seats_.note_roster_change();
  log(LogLevel::kInfo, "the room now plays " + spec_.arena->name);
  while (seats_.taken(Role::kPlayer) > spec_.arena->max_players) {
    Seat& newest = *std::ranges::find_if(seats_.all().rbegin(), seats_.all().rend(), &Seat::plays);
    if (newest.session) newest.session->end(GoodbyeReason::kFull, "the arena now has fewer seats");
    remove_seat(newest.player);
  }
  for (Seat& seat : seats_.all()) {
    if (!seat.present) continue;
    if (seat.session->knows(feature::kFurtherWelcomes)) {
      seat.session->forget_match();
      welcome(seat);
      continue;
    }
    seat.session->end(GoodbyeReason::kRestarting, "the arena has changed, and your seat is kept");
    seat.awaited = seat.plays();
    disconnect(seat, "the arena has changed");
  }
  pause_for_awaited();
}

void Room::pause_for_awaited() { pause_ = Pause{state_.tick + kMaxPauseTicks}; }

// Each tick of a pause moves the round's start on by one. A pause lasts an even number of ticks, so that
// snapshots still fall on the match's even ticks.
void Room::end_pause_if_due() {
  if (state_.start % kTicksPerSnapshot != 0) return;
  if (state_.tick >= pause_->ends_at || std::ranges::none_of(seats_.all(), &Seat::awaited)) end_pause();
}

void Room::end_pause() {
  const Bytes restored = std::exchange(pause_, std::nullopt)->match;
  for (Seat& seat : seats_.all()) seat.awaited = false;
  enter(state_.phase, state_.ends_at);
  if (state_.phase == Phase::kPlay) storage_.begin_segment(*match_, restored, scenery_, *broadcast_);
}

// To clients, paused play is a countdown, which may end early. Any other paused phase has no known end.
Round Room::announced_round() const {
  Round round = state_.message();
  if (round.storage == Storage::kStored) summary_.add_to(round);
  round.is_last = is_last_round();
  round.draining = drain_.has_value();
  round.waits_for_host = spec_.terms.has_waiting_room && !state_.start_commanded && !round.is_last &&
                         !round.draining && (round.phase == Phase::kLobby || round.phase == Phase::kResults);
  if (!pause_) return round;
  round.ends_at = round.phase == Phase::kPlay ? pause_->ends_at : 0;
  if (round.phase == Phase::kPlay) round.phase = Phase::kCountdown;
  return round;
}

bool Room::is_last_round() const {
  return state_.round == spec_.terms.rounds || (drain_ && drain_->for_good) ||
         (arena_change_ && !arena_change_->arena);
}

void Room::resume_round(const Bytes& saved_match) {
  if (saved_match.empty()) {
    set_match(new_match());
    // This round's result was stored, and has since been taken away. The round is not played again.
    if (state_.phase == Phase::kResults) state_.storage = Storage::kStored;
    return;
  }
  ++state_.interruptions;
  set_match(Match::restore(spec_.arena, saved_match));
  for (const Score& score : match_->scores()) {
    if (seats_.find(score.player) == nullptr) inputs_.leaves.push_back(score.player);
  }
  pause_->match = saved_match;
}

// The round ended after the checkpoint was taken, so its stored result says where the room stands.
void Room::resume_after(const MatchResult& result) {
  const bool had_ended = state_.phase == Phase::kResults && state_.match == result.match;
  const bool start_commanded = state_.start_commanded;
  state_ = {.tick = state_.tick,
            .started = true,
            .round = result.round,
            .ranking = standings_of(result),
            .storage = Storage::kStored,
            .match = result.match,
            .seed = result.seed,
            .handed_on = state_.handed_on};
  keep(result.conclusion);
  if (had_ended) state_.start_commanded = start_commanded;  // The host may have had their say since.
  summary_ = summary_of(result);
  set_match(new_match());
  enter(Phase::kResults, state_.tick + ticks_in(spec_.arena->results_seconds));
}

void Room::set_match(Match match) {
  broadcast_.reset();
  match_ = std::move(match);
  const bool has_races =
      spec_.arena->lag_compensation &&
      (spec_.arena->script ? spec_.arena->script->has_races : known_mode(spec_.arena->mode).has_races);
  races_ = has_races ? std::optional{RaceLottery{}} : std::nullopt;
  match_->observe(context_.physics_timer);
  broadcast_.emplace(*match_, state_.match, *scenery_, state_.tick);
}

void Room::enter(Phase phase, Tick ends_at) {
  state_.phase = phase;
  state_.ends_at = ends_at;
  round_changed_ = true;
  note_change();
}

void Room::prefetch() const {
  for (const Seat& seat : seats_.all()) os::prefetch_until(&seat, &seat.holder.name);
  if (!broadcast_) return;
  match_->prefetch();
  broadcast_->prefetch();
}

void Room::tick(Instant now) {
  last_ticked_at_ = now;
  if (pause_) end_pause_if_due();
  ++state_.tick;
  expire_seats();
  welcome_newcomers();
  if (spec_.terms.has_waiting_room) seats_.update_host(state_.tick);
  const TickReport* report = advance_phase(now);
  if (closed_) return;
  log_mode_lines();
  broadcast_->advance(state_.tick, report);
  send_tick_records(report, now);
  if (report) {
    // After the records, so that a client has a stroke's pieces by the time that it has its result.
    for (const StrokeReport& stroke : report->strokes) answer(stroke);
    storage_.add_spectator_records(broadcast_->tick_records(Encoding::kPacked));
    storage_.add_spectator_records(notices_);
    // A public room abandons its round as soon as it has no player. Other rooms wait, since their players can
    // come back by the room's id or invite code.
    const Tick patience = spec_.visibility == Visibility::kPublic ? 0 : kSeatWaitTicks;
    const Tick unplayed_for = std::min(seats_.without_players_for(state_.tick), state_.tick - state_.start);
    if (match_->finished() || unplayed_for > patience) {
      finish_round(match_->finished() ? Ending::kFinished : Ending::kAbandoned);
    } else if (stops_) {
      finish_round(Ending::kClosed, "the host ended the round");
    }
    storage_.end_tick(*broadcast_);
  } else if (state_.phase == Phase::kPlay && !pause_) {
    storage_.begin_segment(*match_, {}, scenery_, *broadcast_);
  }
  for (const Seat& seat : seats_.all()) {
    if (seat.session) seat.session->flush(*broadcast_, now);
  }
  storage_.checkpoint_if_due(*match_, now);
}

// Gives the match's report if it stepped, and null otherwise.
const TickReport* Room::advance_phase(Instant now) {
  if (pause_) {
    ++state_.start;
    if (state_.ends_at != 0) ++state_.ends_at;
    return nullptr;
  }
  switch (state_.phase) {
    case Phase::kLobby:
      wait_in_lobby();
      break;
    case Phase::kCountdown:
      count_down();
      break;
    case Phase::kPlay:
      return &play(now);
    case Phase::kResults:
      show_results();
      break;
  }
  return nullptr;
}

void Room::wait_in_lobby() {
  if (drain_ && drain_->for_good && spec_.visibility == Visibility::kPublic) {
    close(GoodbyeReason::kDraining, "the server is shutting down");
    return;
  }
  if (arena_change_) {
    prepare_round();
    return;
  }
  const auto [action, ends_at] = decide_in_lobby(
      spec_, state_, {seats_.connected(Role::kPlayer), seats_.empty_for(state_.tick), drain_.has_value()});
  if (action == LobbyDecision::Action::kCloseAsEmpty) {
    close(GoodbyeReason::kRoomClosed, "it is empty");
  } else if (action == LobbyDecision::Action::kCountDown) {
    enter(Phase::kCountdown, ends_at);
  } else if (spec_.terms.has_waiting_room && state_.start_commanded) {
    // Too few are left, and whoever comes next must not find the round starting by itself.
    state_.start_commanded = false;
    enter(Phase::kLobby, 0);
  } else if (ends_at != state_.ends_at) {
    enter(Phase::kLobby, ends_at);
  }
}

void Room::count_down() {
  // An operator's start stands, whoever comes: a no-show gets a result too.
  if (drain_ || (spec_.visibility != Visibility::kManaged && seats_.connected(Role::kPlayer) == 0)) {
    enter(Phase::kLobby, 0);
    return;
  }
  if (state_.tick < state_.ends_at) return;
  state_.started = true;
  state_.start_commanded = false;
  state_.start = state_.tick;
  state_.started_at = context_.date();
  enter(Phase::kPlay, state_.start + match_->last_tick());
  log(LogLevel::kInfo, "round " + std::to_string(state_.round) + " started: match " + state_.match);
}

// It compares the two, so that nothing is missed across a pause or a restart.
void Room::tell_match_of_seats() {
  const Game& game = match_->game();
  for (Seat& seat : seats_.all()) {
    if (!seat.plays() || !seat.claimed) continue;
    const bool is_away = seat.is_away(state_.tick);
    if (!std::exchange(seat.in_match, true)) {
      inputs_.joins.push_back(join_match(seat, state_.leavers));
      seat.told_away.reset();
    } else if (std::exchange(seat.told_away, is_away) != is_away &&
               (is_away != game.is_away(seat.player) || seat.holder.name != game.profile(seat.player).name)) {
      inputs_.updates.push_back({seat.player, seat.holder.name, is_away});
    }
  }
}

const TickReport& Room::play(Instant now) {
  tell_match_of_seats();
  input_queue_.release(now, inputs_.strokes);
  const TickReport& report = match_->step(inputs_);
  storage_.recorder()->tick(inputs_, report.strokes, match_->hash());
  inputs_.leaves.clear();
  inputs_.joins.clear();
  inputs_.updates.clear();
  inputs_.messages.clear();
  inputs_.presses.clear();
  inputs_.strokes.clear();
  return report;
}

void Room::keep(const Conclusion& conclusion) {
  state_.outcome = conclusion.outcome;
  state_.next = conclusion.next;
  state_.hand_on = conclusion.hand_on.is_null() ? state_.handed_on : conclusion.hand_on.json();
  // A game of levels goes on with no word from the host.
  const bool goes_on = !conclusion.next.empty() || !conclusion.hand_on.is_null();
  if (spec_.terms.has_waiting_room) state_.start_commanded = (goes_on || restarts_) && !stops_;
}

void Room::finish_round(Ending ending, const std::string& message) {
  const std::vector<StrokeReport> abandoned = match_->abandon_waiting();
  for (const StrokeReport& stroke : abandoned) answer(stroke);
  storage_.recorder()->abandon(abandoned);
  std::vector<StrokeInput> held;
  input_queue_.release(Instant::max(), held);
  for (const StrokeInput& stroke : held) {
    storage_.recorder()->refuse(stroke.player, StrokeOutcome::kNotPlaying);
    answer({stroke.player, stroke.ticket, StrokeOutcome::kNotPlaying});
  }
  summary_ = storage_.finish(*match_, *broadcast_, ending, message);
  keep(ending == Ending::kFinished ? match_->conclusion() : Conclusion{});
  ended_at_ = state_.tick;
  enter(Phase::kResults, 0);
}

// Players see the ranking only once it is on the disk. Until then a crash would play the round's end again,
// with other scores. If the disk fails or is slow, they are told that instead.
void Room::await_storage() {
  constexpr Tick kStoragePatience = 3 * kTicksPerSecond;
  Storage storage = storage_.result_storage();
  if (storage == Storage::kPending && state_.tick - ended_at_ > kStoragePatience) storage = Storage::kFailed;
  if (storage == state_.storage) return;
  state_.storage = storage;
  if (storage == Storage::kStored) state_.ranking = match_->ranking();
  enter(Phase::kResults,
        state_.ends_at != 0 ? state_.ends_at : state_.tick + ticks_in(spec_.arena->results_seconds));
}

void Room::show_results() {
  if (state_.storage != Storage::kStored) await_storage();
  if (state_.storage == Storage::kPending) return;
  // Even with no pause for results, the ranking must have time to arrive before a goodbye.
  const bool last = state_.round == spec_.terms.rounds || drain_ || arena_change_;
  if (!restarts_ && !seats_.all().empty() && state_.tick < state_.ends_at + (last ? kTicksPerSecond : 0))
    return;
  if (state_.round == spec_.terms.rounds) {
    close(GoodbyeReason::kFinished, "the last round is over");
  } else {
    open_round();
  }
}

void Room::close(GoodbyeReason reason, const std::string& message) {
  if (closed_) return;
  if (ReplayRecorder* recorder = storage_.recorder()) {
    recorder->abandon(match_->abandon_waiting());
    storage_.finish(*match_, *broadcast_, Ending::kClosed, message);
  }
  storage_.remove();
  end_sessions(reason, message);
}

void Room::fail(const std::string& error) {
  context_.stats.room_failures.add();
  if (match_) log_mode_lines();
  log(LogLevel::kError, "the room failed: " + error);
  if (closed_) return;
  if (pause_) end_pause();
  if (storage_.recorder()) storage_.finish(*match_, *broadcast_, Ending::kError, error);
  constexpr std::size_t kMostShown = 200;  // A goodbye must fit one packet.
  const std::string cause = shortened_text(error.substr(0, error.find('\n')), kMostShown);
  close(GoodbyeReason::kRoomClosed, offer_.is_watched ? cause : "the room met an error");
}

void Room::suspend() {
  if (closed_) return;
  if (seats_.all().empty() && spec_.visibility == Visibility::kPublic) {
    close(GoodbyeReason::kDraining, "the server is shutting down");
    return;
  }
  storage_.checkpoint(*match_, *broadcast_);
  end_sessions(GoodbyeReason::kRestarting, "the server is restarting, and your seat is kept");
}

}  // namespace kerf::host
