// What a server tells Agones, and what it makes of the answers. It has no socket, clock or thread.
// It works in rounds: read the GameServer, then ask for whatever differs from how it should be. So nothing
// depends on any one call getting through, or on the sidecar's memory.
#pragma once

#include "server/agones/room_ledger.hpp"
#include "server/base/log.hpp"

namespace kerf::agones {

struct Terms {
  std::optional<Address> public_address;  // The operator's, which wins over Agones's.
  Duration allocation_time{};             // How long an allocation waits for its room.
  Duration collect_time{};                // How long an empty server stays allocated for its results' sake.
  std::size_t max_rooms = 0;
};

/// The server, at one moment.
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
  static constexpr std::chrono::seconds kMaxFarewell{3};

  Lifecycle(const Terms& terms, Logger log);

  /// Call it several times a second, and before the two below.
  void observe(const Activity& activity, Instant now);
  /// Whether to report health now. That goes by a way of its own, so that no slow call holds it up.
  [[nodiscard]] bool take_health_report(Instant now);
  /// There is no further one until it has its outcome.
  [[nodiscard]] std::optional<Call> next_call(Instant now);
  void take_outcome(const Outcome& outcome, Instant now);

  /// The server has stopped, and Agones is to delete it.
  void leave(Instant now) { leave_by_ = now + kMaxFarewell; }
  /// Agones has confirmed that, or has been asked and given its time.
  [[nodiscard]] bool has_left(Instant now) const;

  [[nodiscard]] const std::optional<Address>& public_address() const { return address_; }
  /// Whether Agones is known to spare this server. It may turn false in next_call().
  [[nodiscard]] bool rooms_may_open() const;
  /// An update or a scale-down wants it gone, in its own time.
  [[nodiscard]] bool superseded() const { return server_.has_drain_label; }
  /// Agones is deleting it, or is about to.
  [[nodiscard]] bool doomed() const { return server_.state == GameServer::State::kEnding; }

 private:
  enum class Step : std::uint8_t { kRead, kAddress, kState, kRooms, kPlayers };

  void take_reading(GameServer server, const std::optional<Counter>& rooms, Instant now);
  void adopt_address(const Address& address);
  [[nodiscard]] bool is_needed(Instant now) const;
  [[nodiscard]] std::optional<Call> farewell_call(Instant now);
  [[nodiscard]] std::optional<Call> read_call(Instant now);
  [[nodiscard]] std::optional<Call> address_call(Instant now);
  [[nodiscard]] std::optional<Call> state_call(Instant now);
  [[nodiscard]] std::optional<Call> players_call(Instant now);

  Terms terms_;
  Logger log_;
  Activity activity_;
  RoomLedger ledger_;
  GameServer server_;  // As last read.
  bool has_read_ = false;

  Step step_ = Step::kRead;
  std::optional<Call> under_way_;
  Instant round_began_at_;
  Instant health_due_;
  Instant players_due_;

  std::optional<Address> address_;
  std::string resolved_host_;  // What address_ was looked up for.
  Instant look_up_due_;

  Instant allocation_lapses_at_;
  Instant collection_ends_at_;
  Call::Kind state_asked_ = Call::Kind::kRead;  // The last such request that the sidecar took,
  Instant state_asked_at_;                      // and when.
  bool ready_on_its_way_ = false;               // So a reading of "Allocated" proves nothing.

  std::optional<Instant> leave_by_;
  bool shutdown_tried_ = false;
};

}  // namespace kerf::agones
