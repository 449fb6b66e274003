// Decides which calls the server makes to Agones. It has no socket, clock or thread.
// It is a reconciliation loop: each poll reads the GameServer, and then corrects whatever is wrong. So
// nothing depends on any one call getting through, or on the sidecar's memory.
#pragma once

#include "server/agones/room_counter.hpp"
#include "server/base/log.hpp"

namespace kerf::agones {

struct Terms {
  std::optional<Address> public_address;  // The operator's, which wins over Agones's.
  Duration allocation_time{};             // How long an allocation waits for its room.
  Duration collect_time{};                // How long an empty server stays allocated while results wait.
  std::size_t max_rooms = 0;
};

/// The state of the server at one moment.
struct Activity {
  bool ticking = true;
  std::size_t rooms = 0;
  std::size_t players = 0;
  std::uint64_t rooms_opened = 0;  // Since the start.
  bool room_wanted = false;        // A request waits for rooms_may_open().
  bool full = false;
  bool draining = false;
  bool results_uncollected = false;
};

class Lifecycle {
 public:
  static constexpr std::chrono::seconds kHealthPeriod{2};
  static constexpr std::chrono::seconds kMaxShutdownWait{3};

  Lifecycle(const Terms& terms, Logger log);

  /// Call it several times a second, and before the two below.
  void observe(const Activity& activity, Instant now);
  /// True once in each kHealthPeriod. Health has its own thread, so that no slow call delays it.
  [[nodiscard]] bool health_report_due(Instant now);
  /// The next call to make, if any. Only one is in flight at a time, until handle_outcome().
  [[nodiscard]] std::optional<Call> next_call(Instant now);
  void handle_outcome(const Outcome& outcome, Instant now);

  /// The server has stopped, and Agones is to delete it.
  void leave(Instant now) { leave_by_ = now + kMaxShutdownWait; }
  /// Whether Agones has confirmed the shutdown, or kMaxShutdownWait has passed since leave().
  [[nodiscard]] bool has_left(Instant now) const;

  [[nodiscard]] const std::optional<Address>& public_address() const { return address_; }
  /// Whether the server is known to be Allocated, and so safe from deletion. It may turn false in
  /// next_call().
  [[nodiscard]] bool rooms_may_open() const;
  /// The operator wants the server to drain, with no deadline.
  [[nodiscard]] bool has_drain_label() const { return server_.has_drain_label; }
  /// Agones is deleting it, or is about to.
  [[nodiscard]] bool is_ending() const { return server_.state == GameServer::State::kEnding; }

 private:
  enum class Step : std::uint8_t { kRead, kAddress, kState, kRooms, kPlayers };

  void handle_reading(GameServer server, const std::optional<Counter>& rooms, Instant now);
  void adopt_address(const Address& address);
  [[nodiscard]] bool is_needed(Instant now) const;
  [[nodiscard]] std::optional<Call> shutdown_call(Instant now);
  [[nodiscard]] std::optional<Call> read_call(Instant now);
  [[nodiscard]] std::optional<Call> address_call(Instant now);
  [[nodiscard]] std::optional<Call> state_call(Instant now);
  [[nodiscard]] std::optional<Call> players_call(Instant now);

  Terms terms_;
  Logger log_;
  Activity activity_;
  RoomCounter room_counter_;
  GameServer server_;  // As last read.
  bool has_read_ = false;

  Step step_ = Step::kRead;
  std::optional<Call> in_flight_;
  Instant poll_began_at_;
  Instant health_due_;
  Instant players_due_;

  std::optional<Address> address_;
  std::string resolved_host_;  // What address_ was looked up for.
  Instant look_up_due_;

  Instant allocation_expires_at_;
  Instant collection_ends_at_;
  Call::Kind state_asked_ = Call::Kind::kRead;  // The last change of state that the sidecar accepted.
  Instant state_asked_at_;                      // When it accepted that.
  bool ready_in_flight_ = false;                // While it is, a reading of "Allocated" may be stale.

  std::optional<Instant> leave_by_;
  bool shutdown_tried_ = false;
};

}  // namespace kerf::agones
