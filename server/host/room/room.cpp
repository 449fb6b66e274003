#include "server/host/room/room.hpp"

#include <algorithm>

#include "protocol/codec/message_codec.hpp"
#include "server/game/arena_views.hpp"

namespace kerf::host {

namespace {

constexpr std::size_t kMaxLeavers = 256;  // Of one match. A result lists the latest.

RoomSecret new_secret(const RandomSource& random) {
  RoomSecret secret{};
  random(secret);
  return secret;
}

}  // namespace

Room::Room(RoomSpec spec, const RoomSecret& secret, RoomContext& context)
    : spec_{std::move(spec)},
      secret_{secret},
      context_{context},
      journal_{context.storage},
      scenery_{std::make_shared<const Scenery>(scenery_of(*spec_.arena))},
      input_queue_{spec_.arena->limits} {}

Room::Room(RoomSpec spec, RoomContext& context) : Room{std::move(spec), new_secret(context.random), context} {
  open_round();
  note(LogLevel::kInfo, "room opened in " + spec_.arena->name);
}

Refusable<SeatId> Room::reserve(SeatRequest request) {
  changed();
  return seats_.reserve(std::move(request), random_number(context_.random), spec_, started_, tick_);
}

bool Room::await(SeatId id) {
  constexpr Tick kHandshakeTicks = 2 * kSilenceTimeout.count() * kTicksPerSecond;
  Seat* seat = seats_.find(id);
  if (seat) seat->waits_until = std::max(seat->waits_until, tick_ + kHandshakeTicks);
  return seat != nullptr;
}

void Room::attach(SeatId id, Session& session) {
  Seat* seat = seats_.find(id);
  if (seat == nullptr) {
    session.end(GoodbyeReason::kBadToken, "the seat that this token was for is gone");
    return;
  }
  if (seat->session) {
    seat->session->end(GoodbyeReason::kReplaced, "this seat was taken back on another connection");
    vacate(*seat, "replaced");
  }
  seat->session = &session;
  pause_ = 0;
}

void Room::detach(PlayerId player, const Session& session) {
  Seat* seat = seats_.find(player);
  if (seat == nullptr || seat->session != &session) return;
  const std::optional<Goodbye>& goodbye = session.goodbye();
  vacate(*seat, goodbye ? name_of(goodbye->reason) : "dropped");
}

void Room::vacate(Seat& seat, std::string_view why) {
  note(LogLevel::kInfo, "disconnected: " + std::string{why}, seat.player);
  if (ReplayRecorder* recorder = journal_.recorder(); recorder && seat.present && seat.plays())
    recorder->drop(seat.player, why);
  if (seat.present) seat.waits_until = tick_ + kSeatWaitTicks;
  seat.session = nullptr;
  seat.present = seat.wants_parts = false;
  input_queue_.forget_connection(seat.player);
  roster_changed_ = true;
  changed();
}

void Room::release(PlayerId player) {
  const auto score = std::ranges::find(match_->scores(), player, &Score::player);
  if (round_.phase == Phase::kPlay && score != match_->scores().end()) {
    const SeatRequest& holder = seats_.find(player)->holder;
    inputs_.leaves.push_back(player);
    if (leavers_.size() == kMaxLeavers) leavers_.erase(leavers_.begin());
    leavers_.push_back({player, holder.name, holder.account, score->team, score->points});
  }
  seats_.remove(player);
  input_queue_.forget_player(player);
  roster_changed_ = true;
  changed();
}

void Room::expire_seats() {
  for (std::size_t i = seats_.all().size(); i-- > 0;) {
    const Seat& seat = seats_.all()[i];
    if (seat.session || tick_ < seat.waits_until) continue;
    note(LogLevel::kInfo, "seat expired", seat.player);
    release(seat.player);
  }
  if (!seats_.all().empty()) occupied_at_ = tick_;
  if (std::ranges::any_of(seats_.all(), &Seat::plays)) played_at_ = tick_;
}

bool Room::kick(PlayerId player, const std::string& message) {
  Seat* seat = seats_.find(player);
  if (seat == nullptr) return false;
  if (seat->session) seat->session->end(GoodbyeReason::kKicked, message);
  if (ReplayRecorder* recorder = journal_.recorder(); recorder && seat->plays())
    recorder->kick(player, message);
  vacate(*seat, "kicked");
  release(player);
  return true;
}

void Room::close(GoodbyeReason reason, const std::string& message) {
  if (closed_) return;
  if (journal_.recorder()) {
    journal_.recorder()->abandon(match_->abandon_waiting());
    store_result(Ending::kClosed, message);
  }
  journal_.remove(spec_.key);
  shut(reason, message);
}

void Room::fail(const std::string& error) {
  context_.stats.room_failures.add();
  note(LogLevel::kError, "the room failed: " + error);
  if (journal_.recorder()) store_result(Ending::kError, error);
  close(GoodbyeReason::kRoomClosed, "the room met an error");
}

void Room::shut(GoodbyeReason reason, const std::string& message) {
  closed_ = true;
  for (Seat& seat : seats_.all()) {
    if (seat.session) seat.session->end(reason, message);
    seat.session = nullptr;
  }
  note(LogLevel::kInfo, "room closed: " + message);
}

void Room::listen(PlayerId player, Instant now) {
  Seat* seat = seats_.find(player);
  if (seat == nullptr || seat->session == nullptr) return;
  while (std::optional<ClientMessage> message = seat->session->next_message()) {
    if (auto* stroke = std::get_if<Stroke>(&*message)) {
      take(*seat, std::move(*stroke), now);
    } else if (auto* input = std::get_if<ModeInput>(&*message)) {
      if (!seat->plays() || !seat->present || round_.phase != Phase::kPlay) continue;
      if (!input_queue_.submit(player, std::move(*input), now, inputs_)) context_.stats.bad_messages.add();
    } else if (const auto* show = std::get_if<ShowParts>(&*message)) {
      seat->wants_parts = show->on;
      seat->has_parts = false;
    } else if (std::holds_alternative<Leave>(*message)) {
      seat->session->end(GoodbyeReason::kLeft, "you left the room");
      vacate(*seat, "left");
      release(player);
      return;
    }
  }
}

void Room::take(Seat& seat, Stroke stroke, Instant now) {
  const std::uint32_t id = stroke.id;
  std::optional<StrokeOutcome> refusal = StrokeOutcome::kNotPlaying;
  if (!seat.plays()) {
    refusal = StrokeOutcome::kSpectator;
  } else if (round_.phase == Phase::kPlay && seat.session->is_current(stroke.epoch)) {
    refusal = input_queue_.submit(seat.player, std::move(stroke), start_, now, inputs_);
  }
  if (!refusal) return;
  if (ReplayRecorder* recorder = journal_.recorder(); recorder && seat.plays())
    recorder->refuse(seat.player, *refusal);
  answer(*seat.session, {id, *refusal});
}

void Room::answer(const StrokeReport& report) {
  if (const std::optional<StrokeResult> result = input_queue_.settle(report)) {
    answer(*seats_.find(report.player)->session, *result);
  }
}

void Room::answer(Session& session, const StrokeResult& result) {
  context_.stats.strokes.at(raw(result.outcome)).add();
  context_.stats.cuts.add(result.cuts);
  session.answer(result);
}

void Room::tick(Instant now) {
  if (pause_ > 0) {
    --pause_;
    return;
  }
  ++tick_;
  expire_seats();
  for (Seat& seat : seats_.all()) {
    if (seat.session && !seat.present && seat.session->greeted()) welcome(seat);
  }

  const TickReport* report = nullptr;
  switch (round_.phase) {
    case Phase::kLobby:
      wait_in_lobby();
      break;
    case Phase::kCountdown:
      count_down();
      break;
    case Phase::kPlay:
      report = &play();
      break;
    case Phase::kResults:
      show_results();
      break;
  }
  if (closed_) return;
  const Changes* changes = report ? &report->changes : nullptr;
  broadcast_->advance(tick_, changes);

  notices_.clear();
  if (std::exchange(roster_changed_, false)) append_message(notices_, seats_.roster());
  if (std::exchange(round_changed_, false)) append_message(notices_, round_);
  for (Seat& seat : seats_.all()) {
    if (seat.present) tell(seat, changes, now);
  }
  // After the news, so that a client has a stroke's pieces by the time that it has its result.
  if (report) {
    for (const StrokeReport& stroke : report->strokes) answer(stroke);
    journal_.show(broadcast_->news(Encoding::kPacked));
    journal_.show(notices_);
    if (match_->finished() || deserted(kSeatWaitTicks)) finish_round();
    journal_.end_tick(*broadcast_);
  } else if (round_.phase == Phase::kPlay) {
    begin_segment({});
  }
  for (const Seat& seat : seats_.all()) {
    if (seat.session) seat.session->flush(*broadcast_, now);
  }
  keep_stored(now);
}

void Room::welcome(Seat& seat) {
  note(LogLevel::kInfo,
       std::string{seat.claimed ? "rejoined" : "joined"} + " as a " + std::string{name_of(seat.holder.role)} +
           ": " + seat.holder.name,
       seat.player);
  seat.claimed = seat.present = true;
  roster_changed_ = round_changed_ = true;
  changed();
  record_arrival(seat);
  Bytes record;
  append_message(record, Welcome{spec_.id, seat.player, seat.holder.role, scenery_});
  seat.session->send(record);
}

void Room::tell(Seat& seat, const Changes* changes, Instant now) {
  Session& session = *seat.session;
  if (session.goodbye()) return;
  if (session.follow(*broadcast_, now)) seat.has_parts = false;
  if (!notices_.empty()) session.send(notices_);
  if (!seat.wants_parts) return;
  if (seat.has_parts) {
    if (changes == nullptr) return;
    for (const Birth& birth : changes->born) tell_parts(session, birth.fragment.id);
  } else if (seat.all_parts.take(now)) {
    for (const FragmentState& fragment : match_->fragments()) tell_parts(session, fragment.info->id);
    seat.has_parts = true;
  }
}

void Room::tell_parts(Session& session, FragmentId fragment) const {
  Bytes record;
  append_message(record, Parts{fragment, match_->parts_of(fragment)});
  session.send(record);
}

RoomStatus Room::status() const {
  const std::uint32_t players = seats_.connected(Role::kPlayer);
  const bool has_players =
      std::ranges::any_of(seats_.all(), [](const Seat& seat) { return seat.plays() && seat.claimed; });
  return {round_.phase,
          round_.number,
          match_id_,
          seats_.taken(Role::kPlayer),
          players,
          seats_.connected(Role::kSpectator),
          seats_.taken(Role::kSpectator),
          round_.phase == Phase::kPlay ? has_players : round_.phase == Phase::kResults && players > 0};
}

RoomReport Room::report() const {
  RoomReport report{status(), match_->tick(), match_->fragments().size(), match_->cuts()};
  for (const Seat& seat : seats_.all()) {
    SeatReport& entry = report.seats.emplace_back(
        SeatReport{seat.player, seat.holder.role, seat.holder.name, seat.holder.account, seat.holder.team});
    const auto score = std::ranges::find(match_->scores(), seat.player, &Score::player);
    if (score != match_->scores().end()) {
      entry.team = score->team;
      entry.points = score->points;
    }
    entry.connected = seat.present;
    if (seat.session) {
      entry.round_trip = seat.session->round_trip();
      entry.backlog = seat.session->backlog();
    }
  }
  return report;
}

void Room::note(LogLevel level, std::string message, PlayerId player) const {
  context_.log({level, std::move(message), spec_.id, player});
}

}  // namespace kerf::host
