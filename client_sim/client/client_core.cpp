#include "client_sim/client/client_core.hpp"

#include <algorithm>

#include "protocol/netcode/token.hpp"

namespace kerf {
namespace {

using ReasonKind = ClientReason::Kind;

constexpr Duration kFirstBackoff = std::chrono::milliseconds{250};
constexpr Duration kLongestBackoff = std::chrono::seconds{1};  // So that a restarted server fills at once.
constexpr Duration kLeaveWait = std::chrono::seconds{2};
constexpr int kFirstGoodbyeCode = 4000;  // Of a WebSocket's close frame.

ClientReason own_wish() { return {ReasonKind::kLeft, "left", "left the room"}; }

std::string_view words_for(GoodbyeReason reason) {
  using enum GoodbyeReason;
  switch (reason) {
    case kFull:
      return "the room is full";
    case kKicked:
      return "removed from the room by its host";
    case kReplaced:
      return "the seat was taken back on another connection";
    case kTooSlow:
      return "the connection could not keep up with the match";
    case kDraining:
      return "the server is shutting down";
    case kWrongVersion:
      return "the server does not speak this version of the protocol";
    case kRoomClosed:
      return "the room was closed";
    case kFinished:
      return "the room has played all its rounds";
    case kBadMessage:
      return "a message could not be read";
    case kRestarting:
      return "the server is restarting";
    case kLeft:
      return "left the room";
    case kBadToken:
      return "the server did not accept the token";
    case kUnknown:
      break;
  }
  return "the server ended the connection";
}

ClientReason reason_for(const Goodbye& goodbye) {
  std::string message{words_for(goodbye.reason)};
  if (!goodbye.message.empty() && goodbye.message != message) message += " (" + goodbye.message + ")";
  return {ReasonKind::kGoodbye, std::string{name_of(goodbye.reason)}, std::move(message)};
}

bool allows_return(const ClientReason& reason) {
  return reason.kind == ReasonKind::kLost || reason.code == name_of(GoodbyeReason::kRestarting) ||
         reason.code == name_of(GoodbyeReason::kTooSlow);
}

}  // namespace

ClientCore::ClientCore(ClientSetup setup, ClientPort& port, Instant now)
    : setup_{std::move(setup)},
      port_{port},
      session_{std::make_unique<ClientSession>(setup_.choice)},
      give_up_at_{now + setup_.patience.join},
      backoff_{kFirstBackoff},
      heard_at_{now} {
  if (setup_.ticket) {
    answer_join(*std::exchange(setup_.ticket, std::nullopt), now);
  } else {
    join_at_ = now;
  }
}

void ClientCore::answer_join(JoinAnswer answer, Instant now) {
  if (state_ == ClientState::kEnded) return;
  answer_ = std::move(answer);
  news_at_ = now;
}

void ClientCore::take_answer(JoinAnswer answer, Instant now) {
  if (const auto* failure = std::get_if<JoinFailure>(&answer)) {
    const ReasonKind kind = failure->status == 0 ? ReasonKind::kUnreachable : ReasonKind::kRefused;
    // With a seat at stake, any trouble on the server's side is worth waiting out.
    const bool may_pass =
        failure->may_pass() || (state_ == ClientState::kRejoining && failure->status >= 500);
    fail({kind, failure->error, failure->message}, may_pass, now);
    return;
  }
  ticket_ = std::get<JoinTicket>(std::move(answer));
  if (!ticket_.seat.empty()) setup_.join.seat = ticket_.seat;
  // Whoever has no seat comes back to the same room as a newcomer; an invite code is kept as it is.
  if (setup_.join.room.empty()) setup_.join.room = ticket_.room;
  const Bytes token = netcode::from_base64(std::exchange(ticket_.token, {})).value_or(Bytes{});
  carrier_ = setup_.transport == Transport::kUdp ? make_netcode_carrier(token, port_, setup_.random, now)
                                                 : make_frame_carrier(token, port_, now);
  newcomer_ = std::make_unique<ClientSession>(setup_.choice);
}

void ClientCore::receive(ByteView datagram, Instant now) {
  if (!carrier_) return;
  const ByteView payload = carrier_->receive(datagram, now);
  if (!payload.empty() && live_session().receive(payload, now)) heard_at_ = now;
  if (newcomer_ && newcomer_->mirror().welcome().scenery && state_ != ClientState::kLeaving) enter_room(now);
  if (live_session().goodbye() || !carrier_->connected()) news_at_ = now;
  if (newcomer_) return;
  counts_.bytes_received += datagram.size();
  count_time(now);
  count_news();
}

void ClientCore::socket_closed(std::uint16_t code, const std::string& cause, Instant now) {
  if (!carrier_) return;
  const bool is_goodbye =
      code >= kFirstGoodbyeCode && code <= kFirstGoodbyeCode + raw(GoodbyeReason::kBadToken);
  closed_ = std::make_unique<ClientReason>(
      is_goodbye ? reason_for({static_cast<GoodbyeReason>(code - kFirstGoodbyeCode)})
                 : ClientReason{ReasonKind::kLost, "closed", cause});
  news_at_ = now;
}

void ClientCore::enter_room(Instant now) {
  session_ = std::move(newcomer_);
  // A backend may have handed over only the token and the seat.
  ticket_.room = mirror().welcome().room;
  ticket_.player = mirror().welcome().player;
  state_ = ClientState::kConnected;
  reason_.reset();
  ++counts_.connections;
  counted_ = {};
  counted_at_ = now;
  news_at_ = now;
}

void ClientCore::count_time(Instant now) { counts_.time_connected += now - std::exchange(counted_at_, now); }

void ClientCore::count_news() {
  for (const StrokeResult& result : session_->take_results())
    counts_.stray_results += gestures_.settle(result) ? 0 : 1;
  const MirrorCounts& latest = mirror().counts();
  counts_.digests_checked += latest.digests_checked - counted_.digests_checked;
  counts_.desyncs += latest.desyncs - counted_.desyncs;
  if (mirror().round().phase == Phase::kPlay) {
    counts_.frames += latest.pose_blocks - counted_.pose_blocks;
    counts_.bodies += latest.bodies - counted_.bodies;
    counts_.moving_bodies += latest.moving_bodies - counted_.moving_bodies;
  }
  counted_ = latest;
}

void ClientCore::poll(Instant now) {
  if (now >= leave_by_) end(own_wish(), now);
  if (now >= join_at_) {
    join_at_ = Instant::max();
    port_.request_join(setup_.join, now);
  }
  if (answer_) take_answer(*std::exchange(answer_, std::nullopt), now);
  if (carrier_) tend_connection(now);
  news_at_ = Instant::max();
}

void ClientCore::tend_connection(Instant now) {
  ClientSession& session = live_session();
  std::size_t sent = 0;
  if (carrier_->connected()) {
    while (std::optional<Stroke> stroke = gestures_.poll(sight(), now)) session.send(std::move(*stroke));
    while (const std::optional<ByteView> payload = session.poll(now)) sent += carrier_->send(*payload, now);
  }
  sent += carrier_->poll(now);
  if (!newcomer_) {
    counts_.bytes_sent += sent;
    count_time(now);
  }

  if (const std::optional<Goodbye>& goodbye = session.goodbye()) {
    const ClientReason reason = reason_for(*goodbye);
    fail(reason, allows_return(reason), now);
  } else if (closed_) {
    fail(*closed_, allows_return(*closed_), now);
  } else if (std::optional<ClientReason> failure = carrier_->failure()) {
    const bool may_return = failure->kind != ReasonKind::kRefused || state_ == ClientState::kRejoining;
    fail(std::move(*failure), may_return, now);
  }
}

void ClientCore::fail(ClientReason reason, bool may_pass, Instant now) {
  if (state_ == ClientState::kLeaving || !may_pass) {
    end(state_ == ClientState::kLeaving ? own_wish() : std::move(reason), now);
    return;
  }
  if (state_ == ClientState::kConnected) {
    state_ = ClientState::kRejoining;
    give_up_at_ = now + setup_.patience.rejoin;
    backoff_ = kFirstBackoff;
  }
  if (now >= give_up_at_) {
    if (state_ == ClientState::kRejoining) reason.message = "could not rejoin: " + reason.message;
    end(std::move(reason), now);
    return;
  }
  hang_up(now);
  reason_ = std::move(reason);
  // Between half the backoff and all of it, so that a server's clients do not all come back at once.
  std::uint8_t lot = 0;
  setup_.random({&lot, 1});
  join_at_ = now + backoff_ / 2 + backoff_ * lot / 512;
  backoff_ = std::min(2 * backoff_, kLongestBackoff);
}

void ClientCore::hang_up(Instant now) {
  if (carrier_) carrier_->close(now);
  carrier_.reset();
  closed_.reset();
  newcomer_.reset();
  gestures_.lose_all();
}

void ClientCore::end(ClientReason reason, Instant now) {
  hang_up(now);
  state_ = ClientState::kEnded;
  reason_ = std::move(reason);
  answer_.reset();
  join_at_ = leave_by_ = Instant::max();
}

Instant ClientCore::wake_at() const {
  const Instant own = std::min({news_at_, join_at_, leave_by_});
  if (!carrier_) return own;
  if (!carrier_->connected()) return std::min(own, carrier_->wake_at());
  return std::min(
      {own, carrier_->wake_at(), gestures_.wake_at(), live_session().wake_at().value_or(Instant::max())});
}

std::optional<Duration> ClientCore::time_left(Instant now) const {
  const Tick ends_at = mirror().round().ends_at;
  if (ends_at == 0) return std::nullopt;
  const std::int64_t left = Moment::of(ends_at).value - session_->clock().newest(now).value;
  return kTickPeriod / Moment::kPerTick * std::max<std::int64_t>(left, 0);
}

bool ClientCore::can_cut() const {
  return state_ == ClientState::kConnected && mirror().in_step() && mirror().round().phase == Phase::kPlay &&
         mirror().welcome().role == Role::kPlayer;
}

GestureId ClientCore::stroke(std::span<const Point> points, Instant now) {
  return can_cut() ? gestures_.stroke(points, sight(), now) : GestureId::kNone;
}

GestureId ClientCore::swipe_to(Point point, Instant now) {
  if (!can_cut() && gestures_.swiping() == GestureId::kNone) return GestureId::kNone;
  return gestures_.swipe_to(point, sight(), now);
}

bool ClientCore::send(const ClientMessage& message, Instant now) {
  if (state_ != ClientState::kConnected) return false;
  session_->send(message);
  news_at_ = now;
  return true;
}

void ClientCore::leave(Instant now) {
  if (state_ == ClientState::kLeaving) return;
  if (state_ != ClientState::kConnected) {
    disconnect(now);
    return;
  }
  gestures_.lift();
  while (std::optional<Stroke> stroke = gestures_.poll(sight(), now)) session_->send(std::move(*stroke));
  send(Leave{}, now);
  state_ = ClientState::kLeaving;
  leave_by_ = now + kLeaveWait;
}

void ClientCore::disconnect(Instant now) {
  if (state_ == ClientState::kEnded) return;
  state_ = ClientState::kLeaving;
  leave_by_ = now;
}

}  // namespace kerf
