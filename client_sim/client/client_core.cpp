#include "client_sim/client/client_core.hpp"

#include <algorithm>

#include "protocol/netcode/token.hpp"

namespace kerf {
namespace {

using ReasonKind = ClientReason::Kind;

constexpr Duration kFirstBackoff = std::chrono::milliseconds{250};
constexpr Duration kLongestBackoff = std::chrono::seconds{1};  // Players return soon after a restart.
constexpr Duration kLeaveWait = std::chrono::seconds{2};
constexpr int kFirstGoodbyeCode = 4000;  // Of a WebSocket's close frame.

ClientReason left_by_choice() { return {ReasonKind::kLeft, "left", "left the room"}; }

std::string_view message_for(GoodbyeReason reason) {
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
  std::string message{message_for(goodbye.reason)};
  if (!goodbye.message.empty() && goodbye.message != message) message += " (" + goodbye.message + ")";
  return {ReasonKind::kGoodbye, std::string{name_of(goodbye.reason)}, std::move(message)};
}

bool allows_rejoin(const ClientReason& reason) {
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
  poll_due_at_ = now;
}

void ClientCore::take_answer(JoinAnswer answer, Instant now) {
  if (const auto* failure = std::get_if<JoinFailure>(&answer)) {
    const ReasonKind kind = failure->status == 0 ? ReasonKind::kUnreachable : ReasonKind::kRefused;
    // A rejoin retries after any server error, since giving up would lose the seat.
    const bool is_retryable =
        failure->is_retryable() || (state_ == ClientState::kRejoining && failure->status >= 500);
    fail({kind, failure->error, failure->message}, is_retryable, now);
    return;
  }
  ticket_ = std::get<JoinTicket>(std::move(answer));
  if (!ticket_.seat.empty()) setup_.join.seat = ticket_.seat;
  // A client with no seat rejoins the same room as a new player. An invite code must not be replaced by the
  // id.
  if (setup_.join.room.empty()) setup_.join.room = ticket_.room;
  const Bytes token = netcode::from_base64(std::exchange(ticket_.token, {})).value_or(Bytes{});
  connection_ = setup_.transport == Transport::kUdp
                    ? make_netcode_connection(token, port_, setup_.random, now)
                    : make_websocket_connection(token, port_, now);
  pending_session_ = std::make_unique<ClientSession>(setup_.choice);
}

void ClientCore::receive(ByteView datagram, Instant now) {
  if (!connection_) return;
  const ByteView payload = connection_->receive(datagram, now);
  if (!payload.empty() && active_session().receive(payload, now)) heard_at_ = now;
  if (pending_session_ && pending_session_->mirror().welcome().scenery && state_ != ClientState::kLeaving)
    enter_room(now);
  if (active_session().goodbye() || !connection_->connected()) poll_due_at_ = now;
  if (pending_session_) return;
  counts_.bytes_received += datagram.size();
  count_time(now);
  update_counts();
}

void ClientCore::socket_closed(std::uint16_t code, const std::string& cause, Instant now) {
  if (!connection_) return;
  const bool is_goodbye =
      code >= kFirstGoodbyeCode && code <= kFirstGoodbyeCode + raw(GoodbyeReason::kBadToken);
  closed_ = std::make_unique<ClientReason>(
      is_goodbye ? reason_for({static_cast<GoodbyeReason>(code - kFirstGoodbyeCode)})
                 : ClientReason{ReasonKind::kLost, "closed", cause});
  poll_due_at_ = now;
}

void ClientCore::enter_room(Instant now) {
  session_ = std::move(pending_session_);
  // A backend may have handed over only the token and the seat.
  ticket_.room = mirror().welcome().room;
  ticket_.player = mirror().welcome().player;
  state_ = ClientState::kConnected;
  reason_.reset();
  ++counts_.connections;
  counted_ = {};
  counted_at_ = now;
  poll_due_at_ = now;
}

void ClientCore::count_time(Instant now) { counts_.time_connected += now - std::exchange(counted_at_, now); }

void ClientCore::update_counts() {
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
  if (now >= leave_by_) end(left_by_choice(), now);
  if (now >= join_at_) {
    join_at_ = Instant::max();
    port_.request_join(setup_.join, now);
  }
  if (answer_) take_answer(*std::exchange(answer_, std::nullopt), now);
  if (connection_) update_connection(now);
  poll_due_at_ = Instant::max();
}

void ClientCore::update_connection(Instant now) {
  ClientSession& session = active_session();
  std::size_t sent = 0;
  if (connection_->connected()) {
    while (std::optional<Stroke> stroke = gestures_.poll(view_time(), now)) session.send(std::move(*stroke));
    while (const std::optional<ByteView> payload = session.poll(now))
      sent += connection_->send(*payload, now);
  }
  sent += connection_->poll(now);
  if (!pending_session_) {
    counts_.bytes_sent += sent;
    count_time(now);
  }

  if (const std::optional<Goodbye>& goodbye = session.goodbye()) {
    const ClientReason reason = reason_for(*goodbye);
    fail(reason, allows_rejoin(reason), now);
  } else if (closed_) {
    fail(*closed_, allows_rejoin(*closed_), now);
  } else if (std::optional<ClientReason> failure = connection_->failure()) {
    const bool is_retryable = failure->kind != ReasonKind::kRefused || state_ == ClientState::kRejoining;
    fail(std::move(*failure), is_retryable, now);
  }
}

void ClientCore::fail(ClientReason reason, bool is_retryable, Instant now) {
  if (state_ == ClientState::kLeaving || !is_retryable) {
    end(state_ == ClientState::kLeaving ? left_by_choice() : std::move(reason), now);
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
  std::uint8_t draw = 0;
  setup_.random({&draw, 1});
  join_at_ = now + backoff_ / 2 + backoff_ * draw / 512;
  backoff_ = std::min(2 * backoff_, kLongestBackoff);
}

void ClientCore::hang_up(Instant now) {
  if (connection_) connection_->close(now);
  connection_.reset();
  closed_.reset();
  pending_session_.reset();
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
  const Instant own = std::min({poll_due_at_, join_at_, leave_by_});
  if (!connection_) return own;
  if (!connection_->connected()) return std::min(own, connection_->wake_at());
  return std::min({own, connection_->wake_at(), gestures_.wake_at(),
                   active_session().wake_at().value_or(Instant::max())});
}

std::optional<Duration> ClientCore::time_left(Instant now) const {
  const Tick ends_at = mirror().round().ends_at;
  if (ends_at == 0) return std::nullopt;
  const std::int64_t left = Moment::of(ends_at).value - session_->clock().newest(now).value;
  return kTickPeriod / Moment::kPerTick * std::max<std::int64_t>(left, 0);
}

bool ClientCore::can_cut() const {
  return state_ == ClientState::kConnected && mirror().in_step() && mirror().round().phase == Phase::kPlay &&
         mirror().welcome().role == Role::kPlayer &&
         std::ranges::count(mirror().prompts().barred, mirror().welcome().player) == 0;
}

GestureId ClientCore::stroke(std::span<const Point> points, Instant now) {
  return can_cut() ? gestures_.stroke(points, view_time(), now) : GestureId::kNone;
}

GestureId ClientCore::swipe_to(Point point, Instant now) {
  if (!can_cut() && gestures_.swiping() == GestureId::kNone) return GestureId::kNone;
  return gestures_.swipe_to(point, view_time(), mirror().welcome().scenery->limits, now);
}

bool ClientCore::send(const ClientMessage& message, Instant now) {
  if (state_ != ClientState::kConnected) return false;
  session_->send(message);
  poll_due_at_ = now;
  return true;
}

void ClientCore::leave(Instant now) {
  if (state_ == ClientState::kLeaving) return;
  if (state_ != ClientState::kConnected) {
    disconnect(now);
    return;
  }
  gestures_.lift();
  while (std::optional<Stroke> stroke = gestures_.poll(view_time(), now)) session_->send(std::move(*stroke));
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
