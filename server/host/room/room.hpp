// Plays rounds of one arena for the people who have seats. It has no socket, clock, file or thread. room.cpp
// deals with the people, room_commands.cpp with what they ask of it, and room_phases.cpp with the rounds.
#pragma once

#include <memory>
#include <optional>

#include "server/host/replication/session.hpp"
#include "server/host/room/input_queue.hpp"
#include "server/host/room/race_lottery.hpp"
#include "server/host/room/room_context.hpp"
#include "server/host/room/room_storage.hpp"
#include "server/host/room/seats.hpp"

namespace kerf::host {

class Room {
 public:
  /// `context` is borrowed.
  Room(RoomSpec spec, RoomContext& context, ArenaOffer offer = {});
  Room(const RecoveredRoom& recovered, RoomContext& context, ArenaOffer offer = {});
  Room(const Room&) = delete;
  Room& operator=(const Room&) = delete;
  ~Room() = default;

  /// The room must be open.
  RoomAnswer handle(const RoomRequest& request, Instant now);
  /// Gets what it has done so far onto the disk.
  PendingWrite request_sync() { return storage_.request_sync(); }

  /// Gives the seat to `session`, which is borrowed until it is detached. The seat's earlier session is
  /// ended, and so is this one if the seat is gone.
  void attach(SeatId id, Session& session);
  /// The seat waits for its holder. Nothing happens if it has another session by now.
  void detach(PlayerId player, const Session& session);
  /// Takes the messages that the seat's session has received.
  void read_messages(PlayerId player, Instant now);

  void tick(Instant now);
  /// Asks the CPU for the memory that the next tick will read.
  void prefetch() const;
  [[nodiscard]] bool snapshot_is_next() const { return (state_.tick + 1) % kTicksPerSnapshot == 0; }

  /// Closes it for good, after something has thrown. A round in play gets a result that says so.
  void fail(const std::string& error);
  /// Closes it until the server's next start.
  void suspend();

  [[nodiscard]] bool closed() const { return closed_; }
  [[nodiscard]] StorageReceipt removal() const { return storage_.removal(); }
  [[nodiscard]] const RoomSpec& spec() const { return spec_; }
  [[nodiscard]] const Match& match() const { return *match_; }
  [[nodiscard]] RoomStatus status() const;
  [[nodiscard]] RoomReport report() const;
  /// Whether the status may have changed since the last call.
  bool take_status_change() { return std::exchange(status_changed_, false); }

 private:
  /// The round stands still while players come back. The room's clock runs on, since clients follow it.
  struct Pause {
    Tick ends_at = 0;  // At the latest.
    Bytes match;       // What it was restored from, if it is in play. Its replay goes on after the pause.
  };

  Room(RoomSpec spec, RoundState state, Seats seats, const RoomSecret& secret, RoomContext& context,
       ArenaOffer offer);

  // room.cpp
  RoomAnswer serve(const request::Reserve& request, Instant now);
  RoomAnswer serve(const request::HoldSeat& request, Instant now);
  RoomAnswer serve(const request::Inspect& request, Instant now) const;
  RoomAnswer serve(const request::Start& request, Instant now);
  RoomAnswer serve(const request::Kick& request, Instant now);
  RoomAnswer serve(const request::Close& request, Instant now);
  RoomAnswer serve(const request::Drain& request, Instant now);
  static RoomAnswer serve(const request::Persist& request, Instant now);
  RoomAnswer serve(const request::ChangeArena& request, Instant now);
  RoomAnswer serve(const request::Reload& request, Instant now);
  void catch_up(Instant now);
  void submit(Seat& seat, Stroke stroke, Instant now);
  Duration hold_for(const Session& sender, Instant now);
  void answer(const StrokeReport& report);
  void answer(Session& session, const StrokeResult& result);
  void welcome_newcomers();
  void send_tick_records(const TickReport* report, Instant now);
  void welcome(const Seat& seat) const;
  void log_mode_lines();
  void send_parts(Seat& seat, const Changes* changes, Instant now) const;
  void disconnect(Seat& seat, std::string_view why);
  void kick(const Seat& guest, const std::string& message);
  void remove_seat(PlayerId player);
  void expire_seats();
  void end_sessions(GoodbyeReason reason, const std::string& message);
  void note_change();
  void log(LogLevel level, std::string message, PlayerId player = {}) const;

  // room_commands.cpp
  void obey(Seat& seat, const RoomCommand& command, Instant now);
  std::optional<Denial> carry_out(Seat& seat, const RoomCommand& command);
  std::optional<Denial> rename(Seat& seat, const std::string& name);
  std::optional<Denial> start_round();
  std::optional<Denial> stop_round();
  std::optional<Denial> choose_arena(const std::string& name);
  std::optional<Denial> kick_guest(PlayerId player);

  // room_phases.cpp
  void open_round();
  void prepare_round();
  void change_arena();
  void pause_for_awaited();
  void end_pause_if_due();
  void end_pause();
  [[nodiscard]] Round announced_round() const;
  [[nodiscard]] bool is_last_round() const;
  void resume_round(const Bytes& saved_match);
  void resume_after(const MatchResult& result);
  void set_match(Match match);
  void enter(Phase phase, Tick ends_at);
  const TickReport* advance_phase(Instant now);
  void wait_in_lobby();
  void count_down();
  void tell_match_of_seats();
  const TickReport& play(Instant now);
  void finish_round(Ending ending, const std::string& message = {});
  void keep(const Conclusion& conclusion);
  [[nodiscard]] Match new_match() const;
  void await_storage();
  void show_results();
  void close(GoodbyeReason reason, const std::string& message);

  RoomContext& context_;
  ArenaOffer offer_;
  RoomSpec spec_;
  RoundState state_;
  Seats seats_;
  RoomStorage storage_;

  std::shared_ptr<const Scenery> scenery_;
  InputQueue input_queue_;
  std::optional<RaceLottery> races_;  // Only if the mode has races.
  Inputs inputs_;                     // For the next step.
  std::optional<Match> match_;
  std::optional<Broadcast> broadcast_;
  RoundSummary summary_;  // Of the round that has ended.
  Bytes notices_;         // This tick's Roster and Round.

  std::optional<Pause> pause_;
  std::optional<request::Drain> drain_;
  std::optional<request::ChangeArena> arena_change_;
  Instant last_ticked_at_;
  TokenBucket mode_lines_{kModeLogRate};
  bool restarts_ = false;  // The next round opens as soon as this one's result is stored.
  bool stops_ = false;     // The host has asked for the round in play to end.
  Tick ended_at_ = 0;      // When the last round ended.
  bool closed_ = false;
  bool round_changed_ = false;
  bool status_changed_ = true;
};

}  // namespace kerf::host
