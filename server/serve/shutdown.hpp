// The steps by which a server ends, and how long it waits at each. It does no I/O and reads no clock.
#pragma once

#include <optional>
#include <vector>

#include "protocol/units.hpp"

namespace kerf {

class Shutdown {
 public:
  /// WebSockets get this long to deliver their goodbyes.
  static constexpr std::chrono::milliseconds kGoodbyeTime{500};

  struct Terms {
    Duration drain_time{};    // For rounds under way to finish.
    Duration collect_time{};  // For a backend to collect their results.
    /// A Pod's disk goes with it. A checkpoint would be lost, while a result can still be collected, so the
    /// rooms are closed and not suspended.
    bool disk_is_lost = false;
  };

  struct Facts {
    bool drained = false;  // No round under way has a player.
    bool has_rooms = false;
    bool results_uncollected = false;
    bool rooms_stopped = false;  // Action::kStopRooms is done.
    bool has_sockets = false;
    bool owes_orchestrator = false;  // It has yet to acknowledge that the server leaves.
  };

  enum class Action : std::uint8_t {
    kRetireRooms,
    kDrainRooms,
    kCloseRooms,
    kAwaitCollection,  // Only to be logged.
    kStopRooms,
    kLeaveOrchestrator,
    kExit,
  };

  explicit Shutdown(Terms terms) : terms_{terms} {}

  /// Drains with no deadline, as for an update: open rooms may play all of their rounds.
  void retire();
  /// Rounds under way get Terms::drain_time.
  void drain(Instant now);
  /// As SIGTERM: the first drains, and the second stops.
  void terminate(Instant now);
  /// Skips whatever waits are left before the rooms stop.
  void stop();

  /// What to do now. Call it after each of the above, and then often while it is under way.
  [[nodiscard]] std::vector<Action> step(const Facts& facts, Instant now);
  [[nodiscard]] bool under_way() const { return stage_ != Stage::kServing && stage_ != Stage::kOver; }

 private:
  enum class Stage : std::uint8_t { kServing, kDraining, kCollecting, kStopping, kLeaving, kOver };

  void advance(const Facts& facts, Instant now);

  Terms terms_;
  Stage stage_ = Stage::kServing;
  std::vector<Action> actions_;
  std::optional<Instant> drain_ends_at_;
  Instant stage_ends_at_;
  bool terminated_ = false;
  bool said_awaiting_ = false;
};

}  // namespace kerf
