// Which rooms there are and where, and who may have a seat in them. It lives on the front's thread.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <span>

#include "server/host/front/admission_control.hpp"
#include "server/host/front/credentials.hpp"
#include "server/host/front/opening_gate.hpp"
#include "server/host/shard_port.hpp"
#include "server/storage/storage_queue.hpp"

namespace kerf::host {

template <typename Value>
using Reply = std::function<void(Refusable<Value>, Instant)>;

struct Listing {
  RoomSpec spec;
  RoomStatus status;
};

/// A seat that is waiting for its holder.
struct Reservation {
  SeatId seat;
  std::string room;
};

struct DirectoryCounts {
  std::size_t rooms = 0;
  std::size_t players = 0;  // Connected.
  std::size_t spectators = 0;
  std::uint64_t rooms_opened = 0;  // Since the start.
};

class Directory {
 public:
  /// The shards are borrowed.
  Directory(std::vector<ShardPort*> shards, RoomLimits limits, RandomSource random);

  /// Fills in the key, the invite of a private room, and the id unless it is given.
  Refusable<const Listing*> open(RoomSpec spec, Instant now);

  /// For the rooms that open from now on.
  void offer(ArenaOffer offer) { offer_ = std::move(offer); }

  /// Rooms of the last run come back whatever the limits.
  void resume(RecoveredRoom room, Instant now);

  /// A seat in the fullest public room of the arena that has one, or else in a new room.
  /// It tries again if that room closes or fills while the request is on its way.
  void quick_join(const std::shared_ptr<const Arena>& arena, const SeatRequest& request, Instant now,
                  const Reply<Reservation>& reply, int tries_left = 4);
  void join(const Listing& room, SeatRequest request, Instant now, Reply<Reservation> reply);
  void rejoin(SeatId seat, Instant now, Reply<Reservation> reply);

  /// Has the room carry out a request on its own thread. `reply`, which may be empty, is called on this one.
  void ask(RoomKey room, RoomRequest request, RoomReply reply = {});

  // Each is null if there is none, and lasts until the front's next task.
  [[nodiscard]] const Listing* find(std::string_view id) const;
  /// A public room by its id, or a private one by its invite code.
  [[nodiscard]] const Listing* find_open(std::string_view id_or_invite) const;
  [[nodiscard]] ShardPort* shard_of(RoomKey key) const;
  /// Oldest first.
  [[nodiscard]] std::vector<const Listing*> list() const;
  /// A managed room that closed lately, so that a backend's retry does not play it again.
  [[nodiscard]] const Listing* find_closed(std::string_view id, Instant now) const;

  /// The refusal for any command to a room that has closed, while a restart could still bring it back.
  [[nodiscard]] std::optional<Refusal> unstored_close(std::string_view id, Instant now) const;

  [[nodiscard]] DirectoryCounts counts() const;
  /// `storage` is borrowed. No room opens while it could not keep that room's results.
  void watch(const StorageQueue& storage) { storage_ = &storage; }
  [[nodiscard]] std::optional<Refusal> storage_refusal(Instant now) const;
  /// The share of a core that the busier of the front and the storage thread has lately used.
  void set_shared_load(double load) { shared_load_ = load; }
  /// Whether the limits, or the disk, allow no further room.
  [[nodiscard]] bool full(Instant now) const { return std::holds_alternative<Refusal>(choose_shard(now)); }
  [[nodiscard]] bool has_stalled_worker(Instant now) const;
  [[nodiscard]] OpeningGate& gate() { return gate_; }

  /// No new room opens and no new player enters. Rounds under way go on, and their seats still rejoin.
  void drain(request::Drain how = {});
  /// The same, but a managed room with a number of rounds may still start and play them all.
  void retire();
  /// For good. Rounds in play get their results.
  void close_all();
  /// The rooms are about to be checkpointed and closed. Their seats are not gone.
  void stop() { service_ = Service::kStopping; }
  /// The refusal that every request about a room gets after stop(). Empty before that.
  [[nodiscard]] std::optional<Refusal> restarting() const;
  [[nodiscard]] bool draining() const { return service_ != Service::kOpen; }
  /// Whether no round under way has a player, connected or awaited, and no room may start another.
  [[nodiscard]] bool drained() const;

 private:
  enum class Service : std::uint8_t { kOpen, kRetiring, kDraining, kStopping };

  struct Entry {
    Listing listing;
    std::size_t shard = 0;
    std::uint64_t serial = 0;
    Instant opened_at;
    std::optional<Instant> in_play_since;
    std::array<std::uint32_t, 2> seats_requested{};  // By Role: requests that the room has yet to answer.
    bool asked_to_close = false;
  };
  struct Removal {
    StorageReceipt receipt;
    Instant overdue_at;
  };
  struct Closed {
    Listing listing;
    Instant at;
  };

  [[nodiscard]] std::vector<WorkerState> worker_states(Instant now) const;
  [[nodiscard]] Refusable<std::size_t> choose_shard(Instant now) const;
  RoomWatcher add_listing(const RoomSpec& spec, std::size_t shard, Instant opened_at);
  void update_status(RoomKey key, const RoomStatus& status, Instant now);
  void forget(RoomKey key, StorageReceipt removal, Instant now);

  std::vector<ShardPort*> shards_;
  std::vector<std::size_t> rooms_in_shard_;
  AdmissionControl admission_;
  RandomSource random_;
  ArenaOffer offer_;
  std::map<RoomKey, Entry> rooms_;
  std::map<std::string, RoomKey, std::less<>> by_id_;
  std::map<std::string, RoomKey, std::less<>> by_invite_;
  std::deque<Closed> closed_;
  std::map<std::string, Removal, std::less<>> removals_;  // By the room's id.
  std::uint64_t opened_ = 0;
  const StorageQueue* storage_ = nullptr;
  double shared_load_ = 0;
  OpeningGate gate_;
  Service service_ = Service::kOpen;
};

}  // namespace kerf::host
