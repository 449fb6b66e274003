// The rooms of one worker, and their connections. One thread calls it; whatever it has for the front, it
// hands over as tasks, between ticks.
#pragma once

#include <array>
#include <functional>
#include <memory>
#include <unordered_map>

#include "server/host/room/room.hpp"
#include "server/host/shard/connection.hpp"
#include "server/host/shard/inbox.hpp"

namespace kerf::host {

struct ShardWiring {
  net::DatagramOutlet& datagrams;
  StorageQueue& storage;
  std::function<void(std::vector<Task>)> to_front;
  /// For metrics and lateness, and the time that rooms are handed.
  std::function<Instant()> clock;
  std::function<UnixSeconds()> date;
  RandomSource random;
  Logger log;  // Called on the front's thread.
  /// From this share of its thread's time, in thousandths, rooms take their ticks in pairs.
  std::uint64_t pairing_load = 700;
};

/// How the front hears of a room. Both are called on its thread.
struct RoomWatcher {
  std::function<void(const RoomStatus&)> on_change;
  Task on_close;
};

class Shard final : private StepObserver {
 public:
  /// Rooms are spread over this many turns in each tick's period, so that their packets do not leave in one
  /// burst, and a stroke does not wait for every other room.
  static constexpr std::size_t kTurnsPerTick = 4;
  static constexpr Duration kTurnPeriod = kTickPeriod / int{kTurnsPerTick};

  explicit Shard(ShardWiring wiring);
  ~Shard() override;

  void open(const std::variant<RoomSpec, RecoveredRoom>& origin, RoomWatcher watcher, Instant now);
  /// Runs `visit` on a room, or on null if it is gone, and hands the task that it gives to the front.
  void visit(RoomKey key, const std::function<Task(Room*)>& visit);
  void attach(NewConnection arrival, Instant now);
  /// It is opened at its room's next tick.
  void receive(ConnectionId id, std::span<std::uint8_t> bytes, Instant now);
  void hang_up(ConnectionId id);
  void drain();
  /// Checkpoints every room, and says goodbye to everyone at once.
  void stop(Instant now);

  /// When the next turn is due. Empty while there is nothing to tick.
  [[nodiscard]] std::optional<Instant> next_turn() const;
  /// Takes the next turn if it is due, and then hands over what is owed to the front.
  void run();
  /// Time that its thread spent on other work, which counts towards its load.
  void add_busy_time(Duration time) { busy_ += time; }

  [[nodiscard]] const HostStats& stats() const { return stats_; }
  /// Null if there is none.
  [[nodiscard]] const Room* find(RoomKey key) const;

 private:
  struct Hosted {
    std::unique_ptr<Room> room;
    RoomWatcher watcher;
    Inbox* inbox = nullptr;    // Its group's.
    std::uint64_t period = 0;  // The one that its next tick belongs to.
    std::vector<Connection*> connections;
  };
  struct Attached {
    std::unique_ptr<Connection> connection;
    Room* room = nullptr;  // Null once it is leaving.
    Inbox* inbox = nullptr;
  };
  struct Connections;
  /// Two groups share each turn. While ticks are paired, they have it by turns.
  struct Group {
    std::vector<Hosted*> rooms;
    Inbox inbox;
  };

  void before_physics() override { physics_start_ = wiring_.clock(); }
  void after_physics() override { stats_.physics_time.add(wiring_.clock() - physics_start_); }

  /// Null if there is none, or it has closed.
  [[nodiscard]] Hosted* open_room(RoomKey key);
  void read(Inbox& inbox, std::span<const Inbox::Letter> letters);
  void read_all(Inbox& inbox);
  void take_turn(Instant now);
  Instant tick_group(Group& group, bool in_pairs, Instant now);
  [[nodiscard]] bool owes_tick(const Hosted& hosted, bool in_pairs) const;
  void tick(Hosted& hosted, Instant now);
  void update_connections(Hosted& hosted, Instant now);
  void update_closing_connections(Instant now);
  void remove_closed(Group& group);
  void count_tick(Duration took, Duration late_by);
  void measure_load(Instant now);
  void hand_over();

  ShardWiring wiring_;
  HostStats stats_;
  std::vector<Task> for_front_;
  RoomContext context_;
  std::unordered_map<RoomKey, Hosted> rooms_;  // Looked up, never walked: its order must decide nothing.
  std::unique_ptr<Connections> connections_;
  std::array<Group, 2 * kTurnsPerTick> groups_;
  std::vector<Connection*> leavers_;
  bool draining_ = false;
  bool stopped_ = false;
  bool pairs_ticks_;

  std::uint64_t turn_ = 0;  // Counted from the start.
  Instant due_;
  Instant physics_start_;
  Instant load_since_;
  Duration busy_{};
};

}  // namespace kerf::host
