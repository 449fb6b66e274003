// The client's state machine, with no socket, clock or thread: it joins, plays, rejoins by itself and leaves.
//
// Hand it what happens (answer_join, receive, stroke, ...), then poll(); and poll again by wake_at().
// Only poll() calls the port. `now` never goes back.
#pragma once

#include <memory>

#include "client_sim/client/client_connection.hpp"
#include "client_sim/client/gestures.hpp"
#include "protocol/client/client_session.hpp"

namespace kerf {

enum class Transport : std::uint8_t { kUdp, kWebSocket };

struct ClientSetup {
  JoinCall join;
  std::optional<JoinTicket> ticket;  // From a backend, instead of the first join.
  Choice choice;
  ClientPatience patience;
  netcode::RandomSource random = netcode::system_random();
  Transport transport = Transport::kUdp;  // The kind of socket that the port opens.
};

class ClientCore {
 public:
  /// `port` must outlive it.
  ClientCore(ClientSetup setup, ClientPort& port, Instant now);

  void answer_join(JoinAnswer answer, Instant now);
  /// A datagram from the socket that the port opened last.
  void receive(ByteView datagram, Instant now);
  /// Reports that the WebSocket has closed. `code` is from the server's close frame, or 0.
  void socket_closed(std::uint16_t code, const std::string& cause, Instant now);
  void poll(Instant now);
  /// When to poll next. It is Instant::max() after the end, and while it waits for the answer to a join.
  [[nodiscard]] Instant wake_at() const;

  /// Advances the mirror to the moment that should be drawn now. Strokes are aimed at that moment.
  void advance(Instant now) { session_->advance(now); }

  /// Whether it is a connected player, with a synchronised mirror, in a round that is in play, and not
  /// barred.
  [[nodiscard]] bool can_cut() const;
  /// These two give kNone, and send nothing, unless can_cut() or a swipe is open.
  GestureId stroke(std::span<const Point> points, Instant now);
  GestureId swipe_to(Point point, Instant now);
  void lift() { gestures_.lift(); }
  std::vector<GestureResult> take_results() { return gestures_.take_results(); }
  [[nodiscard]] const Gestures& gestures() const { return gestures_; }
  /// For a ModeInput, Press or ShowParts. False unless connected.
  bool send(const ClientMessage& message, Instant now);

  /// Gives the seat up. The client ends when the server confirms, or after two seconds.
  void leave(Instant now);
  /// Ends at the next poll. The seat waits for whoever has its secret.
  void disconnect(Instant now);

  [[nodiscard]] ClientState state() const { return state_; }
  /// Why it ended, or why it is trying again. Empty while all is well.
  [[nodiscard]] const std::optional<ClientReason>& reason() const { return reason_; }
  /// The latest join's ticket, without its token.
  [[nodiscard]] const JoinTicket& ticket() const { return ticket_; }
  [[nodiscard]] Instant heard_at() const { return heard_at_; }
  /// The time left in the round's present phase; empty if it has no set end.
  [[nodiscard]] std::optional<Duration> time_left(Instant now) const;
  /// `time_connected` is as of the last poll or datagram.
  [[nodiscard]] const ClientCounts& counts() const { return counts_; }

  /// These belong to the last connection that reached the room. References to them are valid until the next
  /// receive().
  [[nodiscard]] const ClientSession& session() const { return *session_; }
  [[nodiscard]] const Mirror& mirror() const { return session_->mirror(); }
  [[nodiscard]] Mirror& mirror() { return session_->mirror(); }

 private:
  [[nodiscard]] ClientSession& active_session() const {
    return pending_session_ ? *pending_session_ : *session_;
  }
  [[nodiscard]] Gestures::ViewTime view_time() const { return {mirror().epoch(), mirror().moment()}; }
  void take_answer(JoinAnswer answer, Instant now);
  void enter_room(Instant now);
  void count_time(Instant now);
  void update_counts();
  void update_connection(Instant now);
  void fail(ClientReason reason, bool is_retryable, Instant now);
  void hang_up(Instant now);
  void end(ClientReason reason, Instant now);

  ClientSetup setup_;
  ClientPort& port_;
  ClientState state_ = ClientState::kJoining;
  std::optional<ClientReason> reason_;
  JoinTicket ticket_;

  std::optional<JoinAnswer> answer_;  // Waits for the next poll.
  std::unique_ptr<ClientConnection> connection_;
  std::unique_ptr<ClientReason> closed_;            // Why its socket ended.
  std::unique_ptr<ClientSession> session_;          // Never null.
  std::unique_ptr<ClientSession> pending_session_;  // A new connection's, until its Welcome arrives.
  Gestures gestures_;

  Instant poll_due_at_ = Instant::max();  // Set when an event needs a poll to handle it.
  Instant join_at_ = Instant::max();
  Instant leave_by_ = Instant::max();
  Instant give_up_at_;
  Duration backoff_;
  Instant heard_at_;

  ClientCounts counts_;
  MirrorCounts counted_;  // How much of the present mirror's counts is in `counts_`.
  Instant counted_at_;
};

}  // namespace kerf
