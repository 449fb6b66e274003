// Rounds of one arena, for the people who have seats. It has no socket, clock, file or thread.
#pragma once

#include <memory>
#include <optional>

#include "server/base/random_text.hpp"
#include "server/host/replication/session.hpp"
#include "server/host/room/input_queue.hpp"
#include "server/host/room/journal.hpp"
#include "server/host/room/seats.hpp"
#include "server/host/stats.hpp"

namespace kerf::host {

/// What the rooms of one thread share.
struct RoomContext {
  HostStats& stats;
  StorageQueue& storage;
  std::function<UnixSeconds()> date;
  RandomSource random;
  Logger log;
  StepObserver* physics_timer = nullptr;
  Instant quiet_about_disk_until;
};

[[nodiscard]] RoomSpec spec_of(const RoomCheckpoint& saved);

class Room {
 public:
  /// `context` is borrowed.
  Room(RoomSpec spec, RoomContext& context);
  Room(const RecoveredRoom& resumption, RoomContext& context);
  Room(const Room&) = delete;
  Room& operator=(const Room&) = delete;
  ~Room() = default;

  Refusable<SeatId> reserve(SeatRequest request);
  /// Keeps a seat long enough for its holder to come back with a new token. False if it is gone.
  bool await(SeatId id);

  /// Gives the seat to `session`, which is borrowed until it is detached. The seat's earlier session is
  /// ended, and so is this one if the seat is gone.
  void attach(SeatId id, Session& session);
  /// The seat waits. Nothing happens if it has another session by now.
  void detach(PlayerId player, const Session& session);
  /// Takes the messages that the seat's session has received.
  void listen(PlayerId player, Instant now);

  void tick(Instant now);
  [[nodiscard]] bool snapshot_is_next() const { return (tick_ + 1) % kTicksPerSnapshot == 0; }

  /// Starts the first round, whatever the rule. Once that has started, it does nothing.
  void start() {
    start_commanded_ = !started_;
    changed();
  }
  bool kick(PlayerId player, const std::string& message);
  /// No new round starts.
  void drain() { draining_ = true; }
  /// For good. A round in play gets its result.
  void close(GoodbyeReason reason, const std::string& message);
  /// The same, after something has thrown.
  void fail(const std::string& error);
  /// Closes it until the next start.
  void suspend();

  [[nodiscard]] bool closed() const { return closed_; }
  [[nodiscard]] const RoomSpec& spec() const { return spec_; }
  [[nodiscard]] const Match& match() const { return *match_; }
  [[nodiscard]] RoomStatus status() const;
  [[nodiscard]] RoomReport report() const;
  /// Whether the status may have changed since the last call.
  bool take_status_change() { return std::exchange(status_changed_, false); }

 private:
  Room(RoomSpec spec, const RoomSecret& secret, RoomContext& context);

  // Rounds: room_rounds.cpp.
  void open_round();
  void stage(Match match);
  void enter(Phase phase, Tick ends_at);
  void wait_in_lobby();
  [[nodiscard]] bool ready_to_start() const;
  void count_down();
  const TickReport& play();
  void finish_round();
  void await_storage();
  void show_results();
  [[nodiscard]] bool deserted(Tick patience) const;

  // What is stored: room_storage.cpp.
  void resume_round(const RoomCheckpoint& saved);
  void resume_after(const MatchResult& result);
  void begin_segment(ByteView state);
  void record_arrival(const Seat& seat);
  void keep_stored(Instant now);
  void checkpoint();
  void store_result(Ending ending, const std::string& message);
  [[nodiscard]] std::vector<Placing> placings();

  // Seats and what they are told: room.cpp.
  void take(Seat& seat, Stroke stroke, Instant now);
  void answer(const StrokeReport& report);
  void answer(Session& session, const StrokeResult& result);
  void welcome(Seat& seat);
  void tell(Seat& seat, const Changes* changes, Instant now);
  void tell_parts(Session& session, FragmentId fragment) const;
  void vacate(Seat& seat, std::string_view why);
  void release(PlayerId player);
  void expire_seats();
  void shut(GoodbyeReason reason, const std::string& message);
  void changed() { status_changed_ = unsaved_change_ = true; }
  void note(LogLevel level, std::string message, PlayerId player = {}) const;

  RoomSpec spec_;
  RoomSecret secret_;
  RoomContext& context_;
  Journal journal_;
  std::shared_ptr<const Scenery> scenery_;
  Seats seats_;
  InputQueue input_queue_;
  Inputs inputs_;  // For the next step.

  Tick tick_ = 0;
  Tick occupied_at_ = 0;  // The last tick at which anyone had a seat,
  Tick played_at_ = 0;    // and at which a player had one.
  Round round_;
  Tick start_ = 0;  // The tick at which the match stood at its tick 0. It is even, so snapshots line up.
  std::string match_id_;
  std::uint64_t seed_ = 0;
  UnixSeconds started_at_ = 0;
  std::uint32_t interruptions_ = 0;
  std::vector<Leaver> leavers_;
  Tick ended_at_ = 0;
  Tick checkpoint_at_ = 0;
  Tick pause_ = 0;  // How much longer a resumed room stands still, unless someone comes.
  std::optional<Match> match_;
  std::optional<Broadcast> broadcast_;

  bool started_ = false;
  bool start_commanded_ = false;
  bool draining_ = false;
  bool closed_ = false;
  bool roster_changed_ = false;
  bool round_changed_ = false;
  bool status_changed_ = true;
  bool unsaved_change_ = true;
  Bytes notices_;  // This tick's Roster and Round.
};

}  // namespace kerf::host
