// The rooms of one worker, and their connections. One thread calls it. Whatever it has for the front, it
// hands over as tasks, between ticks.
#pragma once

#include <array>
#include <functional>
#include <memory>
#include <unordered_map>

#include "server/host/room/room.hpp"
#include "server/host/shard/connection.hpp"
#include "server/host/shard/deferred_answers.hpp"
#include "server/host/shard/inbox.hpp"
#include "server/host/shard/turn_scheduler.hpp"
#include "server/host/shard_port.hpp"

namespace kerf::host {

struct ShardWiring {
  net::DatagramOutlet& datagrams;
  StorageQueue& storage;
  std::function<void(std::vector<Task>)> to_front;
  /// The monotonic clock, by which turns are scheduled and ticks are timed.
  std::function<Instant()> clock;
  std::function<UnixSeconds()> date;
  RandomSource random;
  Logger log;  // Called on the front's thread.
  /// From this share of its thread's time, in thousandths, rooms take their ticks in pairs.
  std::uint64_t pairing_load = 700;
  /// Borrowed, and used only on the shard's thread. Null where WebSockets have no real sockets.
  net::WebSocketPoller* websockets = nullptr;
};

class Shard final : private StepObserver, public net::WebSocketPoller::Listener {
 public:
  explicit Shard(ShardWiring wiring);
  ~Shard() override;

  void carry_out(ShardOrder order, Instant now);
  /// Queues a datagram or a WebSocket frame, to be decrypted and read at its room's next tick.
  void receive(ConnectionId id, std::span<std::uint8_t> bytes, Instant now);
  /// Queues what has arrived on its WebSockets.
  void read_websockets(Instant now);
  void on_message(std::uint64_t id, std::span<std::uint8_t> frame, Instant now) override;
  void on_end(std::uint64_t id) override;

  /// When to read the sockets and call run again. Empty while there is nothing to tick.
  [[nodiscard]] std::optional<Instant> next_turn() const;
  /// Takes the next turn if it is due, and then hands over what is owed to the front.
  void run();
  /// Time that its thread spent on other work, which counts towards its load.
  void add_busy_time(Duration time) { scheduler_.add_busy_time(time); }

  [[nodiscard]] const HostStats& stats() const { return stats_; }
  [[nodiscard]] HostStats& stats() { return stats_; }
  /// Null if there is none, or it has closed.
  [[nodiscard]] const Room* find(RoomKey key);

 private:
  struct Hosted {
    std::unique_ptr<Room> room;
    RoomWatcher watcher;
    Inbox* inbox = nullptr;         // Its group's.
    std::uint64_t next_period = 0;  // The scheduler's period that its next tick belongs to.
    std::vector<Connection*> connections;
  };
  struct Attached {
    std::unique_ptr<Connection> connection;
    Room* room = nullptr;  // Null once the connection is closing.
    Inbox* inbox = nullptr;
  };
  struct Connections;
  /// Rooms that tick in the same turn.
  struct Group {
    std::vector<Hosted*> rooms;
    Inbox inbox;
  };

  void before_physics() override { physics_start_ = wiring_.clock(); }
  void after_physics() override { stats_.physics_time.add(wiring_.clock() - physics_start_); }

  void handle(order::OpenRoom order, Instant now);
  void handle(order::AskRoom order, Instant now);
  void handle(order::Connect order, Instant now);
  void handle(order::Stop order, Instant now);

  [[nodiscard]] Hosted* find_room(RoomKey key);
  void read(Inbox& inbox, std::span<const Inbox::Entry> entries);
  void read_all(Inbox& inbox);
  void take_turn(Instant now);
  Instant tick_group(Group& group, bool in_pairs, Instant now);
  static void prefetch(const Hosted& hosted);
  void tick(Hosted& hosted, Instant now);
  void report_status(Hosted& hosted);
  void update_connections(Hosted& hosted, Instant now);
  void update_closing_connections(Instant now);
  void remove_closed(Group& group);
  void count_tick(Duration took, Duration late_by);
  void report_stop_if_done(Instant now);
  void hand_over();

  ShardWiring wiring_;
  HostStats stats_;
  std::vector<Task> for_front_;
  RoomContext context_;
  TurnScheduler scheduler_;
  std::unordered_map<RoomKey, Hosted> rooms_;  // Looked up, never walked: its order must decide nothing.
  std::unique_ptr<Connections> connections_;
  std::array<Group, TurnScheduler::kGroups> groups_;
  std::vector<Connection*> closing_;  // They have left their rooms, and are being sent their goodbyes.
  DeferredAnswers deferred_;
  std::optional<Instant> stop_by_;  // Set once it has been told to stop.
  Task on_stopped_;
  Instant ran_at_;
  Instant physics_start_;
};

}  // namespace kerf::host
