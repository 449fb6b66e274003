// How the front reaches a shard, which may run on another thread, and how the shard answers.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <variant>

#include "protocol/netcode/connection.hpp"
#include "server/host/room_requests.hpp"
#include "server/host/stats.hpp"
#include "server/host/websocket_outlet.hpp"
#include "server/net/peer.hpp"
#include "server/storage/storage_queue.hpp"

namespace kerf::host {

/// Work that a shard hands to the front, which runs it on its own thread with its own time.
using Task = std::function<void(Instant)>;

/// How the front hears of a room.
struct RoomWatcher {
  std::function<void(const RoomStatus&, Instant)> on_change;
  /// The receipt is of the room's removal from the disk, or null if its checkpoints stay.
  std::function<void(StorageReceipt, Instant)> on_close;
};

using RoomReply = std::function<void(const RoomAnswer&, Instant)>;

/// What a shard can be told to do. Every callback in these is called on the front's thread.
namespace order {

struct OpenRoom {
  std::variant<RoomSpec, RecoveredRoom> origin;
  RoomWatcher watcher;
  ArenaOffer offer{};
};

/// A room that is gone answers no_such_room(). Its watcher hears of any change before the reply is called.
struct AskRoom {
  RoomKey room{};
  RoomRequest request;
  RoomReply reply;  // It may be empty.
};

/// Brings a client whose token was good to its room.
struct Connect {
  ConnectionId id{};
  SeatId seat;
  netcode::Admission admission;
  net::Route route;
  std::shared_ptr<WebSocketOutlet> socket;  // Null for UDP.
  Task on_leave;  // Called once it has left its room, which may be half a second before the next.
  Task on_end;    // Called once the connection is over.
  std::optional<Goodbye> refusal;  // If set, the client is let in only to be told this.
};

/// Checkpoints every room, and says goodbye to everyone. The shard must go on running until `on_stopped`.
struct Stop {
  Task on_stopped;
};

}  // namespace order

using ShardOrder = std::variant<order::OpenRoom, order::AskRoom, order::Connect, order::Stop>;

class ShardPort {
 public:
  virtual ~ShardPort() = default;

  /// Orders are carried out in the order posted, and never from within this call.
  virtual void post(ShardOrder order) = 0;
  /// Hands over a datagram, which the shard may overwrite. False if the shard is too far behind to take it.
  /// A shard with a thread of its own takes them from any thread.
  virtual bool deliver(ConnectionId id, std::span<std::uint8_t> bytes, Instant now) = 0;
  /// How long ago its thread last looked for work. A healthy thread looks several times a second.
  [[nodiscard]] virtual Duration stalled_for(Instant now) const = 0;
  [[nodiscard]] virtual const HostStats& stats() const = 0;
};

}  // namespace kerf::host
